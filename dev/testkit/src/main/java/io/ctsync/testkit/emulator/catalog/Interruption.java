package io.ctsync.testkit.emulator.catalog;

/** Unwinds a statement for a reason that is not an error. */
public abstract sealed class Interruption extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private Interruption() {
        super(null, null, false, false);
    }

    /** The client cancelled the request, or the session was killed. */
    public static final class Cancelled extends Interruption {
        private static final long serialVersionUID = 1L;
    }

    /** The statement needs another session's lock. It is undone, and starts again when that transaction has ended. */
    public static final class Blocked extends Interruption {
        private static final long serialVersionUID = 1L;

        private final transient Client holder;

        Blocked(Client holder) {
            this.holder = holder;
        }

        public Client holder() {
            return holder;
        }
    }
}

package io.ctsync.testkit.emulator.api;

/** An error with SQL Server's number and severity. */
public final class SqlError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int number;
    private final int severity;

    public SqlError(int number, String message) {
        this(number, 16, message);
    }

    public SqlError(int number, int severity, String message) {
        super(message);
        this.number = number;
        this.severity = severity;
    }

    public int number() {
        return number;
    }

    public int severity() {
        return severity;
    }
}

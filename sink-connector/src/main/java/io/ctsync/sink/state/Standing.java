package io.ctsync.sink.state;

/**
 * Where a publication's tables stand. Rows can be written again and again, and a call only once.
 *
 * @param version that of the last checkpoint or call that was applied
 * @param reached the highest so far. If it is higher, older rows were written again, and the tables are a mixture.
 */
public record Standing(long version, long reached) {
    public static final Standing NOWHERE = at(-1);

    public static Standing at(long version) {
        return new Standing(version, version);
    }

    /** @param wroteRows whether the checkpoint's window had any */
    public Standing after(long checkpoint, boolean wroteRows) {
        return checkpoint >= reached ? at(checkpoint) : wroteRows ? new Standing(checkpoint, reached) : this;
    }

    public boolean isAt(long wanted) {
        return version == reached && version == wanted;
    }

    public boolean hasPassed(long wanted) {
        return version == reached && version >= wanted;
    }
}

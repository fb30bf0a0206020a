package io.ctsync.source.catalog;

/**
 * The database as one snapshot sees it.
 *
 * @param timeMs the server's clock, which every worker shares
 * @param recoveryFork changes when the database is restored; empty where the login can't read it
 */
public record DatabaseVersion(long version, long timeMs, String recoveryFork) {
    public DatabaseVersion at(long earlier) {
        return new DatabaseVersion(earlier, timeMs, recoveryFork);
    }
}

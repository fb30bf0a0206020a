package io.ctsync.testkit.emulator.api;

/** The database engine behind the wire protocol. */
public interface Backend {
    /**
     * @param database empty for the login's default
     * @param disconnect closes the client's socket, for KILL
     * @throws SqlError 18456 or 4060
     */
    Session login(String user, String password, String database, String application, Runnable disconnect);
}

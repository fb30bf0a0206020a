package io.ctsync.testkit.emulator.tds;

import io.ctsync.testkit.emulator.api.Session;

/** The server's half of PRELOGIN and LOGIN7. */
final class Handshake {
    /** 17.0.1000: SQL Server 2025, the first release with json and vector. */
    private static final byte[] SERVER_VERSION = {17, 0, 0x03, (byte) 0xE8};

    private static final byte[] TDS_7_4 = {0x74, 0, 0, 4};
    private static final int ENCRYPTION_NOT_SUPPORTED = 2;
    private static final int TRANSACT_SQL = 1;
    private static final int FEATURE_VERSION = 1;
    private static final int END_OF_LIST = 0xFF;

    private Handshake() {}

    static void answerPrelogin(PacketWriter out) {
        // Each option is an id, then the big-endian offset and length of its value.
        byte[] versionOption = {0, 0, 11, 0, 6};
        byte[] encryptionOption = {1, 0, 17, 0, 1};
        out.buffer().bytes(versionOption).bytes(encryptionOption).u8(END_OF_LIST);
        out.buffer().bytes(SERVER_VERSION).u16(0).u8(ENCRYPTION_NOT_SUPPORTED);
        out.endMessage();
    }

    static void acceptLogin(PacketWriter out, Login login, Session session) {
        WireBuffer buffer = out.buffer();
        Tokens.databaseChanged(buffer, session.database(), session.collation());
        int start = buffer.u8(Tokens.LOGIN_ACK).beginLength(2);
        buffer.u8(TRANSACT_SQL).bytes(TDS_7_4).name("SQL Server emulator").bytes(SERVER_VERSION);
        buffer.endLength(start, 2);
        Tokens.packetSizeChanged(buffer, login.packetBytes());
        if (!login.features().isEmpty()) {
            buffer.u8(Tokens.FEATURE_ACK);
            login.features().forEach(feature -> buffer.u8(feature).i32(1).u8(FEATURE_VERSION));
            buffer.u8(END_OF_LIST);
        }
        Tokens.done(buffer, Tokens.DONE, 0, 0, 0);
        out.startSession(session.id(), login.packetBytes());
        out.endMessage();
    }
}

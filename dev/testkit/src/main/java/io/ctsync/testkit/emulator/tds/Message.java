package io.ctsync.testkit.emulator.tds;

import java.io.DataInputStream;
import java.io.IOException;
import java.util.Arrays;

/**
 * A client's message, joined from its packets. It is read whole before it runs, since its last packet can still
 * withdraw it.
 */
record Message(int type, boolean withdrawn, WireReader body) {
    static final int BATCH = 0x01;
    static final int RPC = 0x03;
    static final int ATTENTION = 0x06;
    static final int BULK_LOAD = 0x07;
    static final int LOGIN = 0x10;
    static final int PRELOGIN = 0x12;

    static final int HEADER_BYTES = 8;
    static final int LAST_PACKET = 0x01;
    private static final int IGNORE = 0x02;

    static Message read(DataInputStream in) throws IOException {
        byte[] body = new byte[0];
        int size = 0;
        while (true) {
            int type = in.readUnsignedByte();
            int status = in.readUnsignedByte();
            int length = in.readUnsignedShort() - HEADER_BYTES;
            in.readInt(); // session id, packet number and window
            if (length < 0) {
                throw new IOException("Not a TDS packet");
            }
            if (size + length > body.length) {
                body = Arrays.copyOf(body, Math.max(size + length, body.length * 2));
            }
            in.readFully(body, size, length);
            size += length;
            if ((status & LAST_PACKET) != 0) {
                return new Message(type, (status & IGNORE) != 0, new WireReader(body, size));
            }
        }
    }

    WireReader expect(int expectedType) throws IOException {
        if (type != expectedType) {
            throw new IOException("Expected a message of type " + expectedType + ", got " + type);
        }
        return body;
    }
}

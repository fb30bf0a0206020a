package io.ctsync.testkit.emulator.tds;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Cuts the server's messages into packets. A failed write is reported to a callback, never into the engine. */
final class PacketWriter {
    private static final int TABULAR_RESULT = 0x04;
    private static final int INITIAL_PACKET_BYTES = 4096;
    private static final int SEND_AT_BYTES = 1 << 16;

    private final OutputStream socket;
    private final Runnable onFailure;
    private final WireBuffer buffer = new WireBuffer();
    private int payloadBytes = INITIAL_PACKET_BYTES - Message.HEADER_BYTES;
    private int sessionId;
    private int packetNumber;

    PacketWriter(OutputStream socket, Runnable onFailure) {
        this.socket = new BufferedOutputStream(socket, 2 * SEND_AT_BYTES);
        this.onFailure = onFailure;
    }

    WireBuffer buffer() {
        return buffer;
    }

    void startSession(int id, int packetBytes) {
        sessionId = id;
        payloadBytes = packetBytes - Message.HEADER_BYTES;
    }

    /** Call between tokens only, so that a token that fails half-way can be taken back. */
    void sendIfFull() {
        if (buffer.size() >= SEND_AT_BYTES) {
            send(false);
        }
    }

    void endMessage() {
        send(true);
        packetNumber = 0;
    }

    private void send(boolean last) {
        int sent = 0;
        try {
            for (; buffer.size() - sent > payloadBytes; sent += payloadBytes) {
                writePacket(sent, payloadBytes, 0);
            }
            if (last) {
                writePacket(sent, buffer.size() - sent, Message.LAST_PACKET);
                sent = buffer.size();
            }
            socket.flush();
        } catch (IOException e) {
            sent = buffer.size();
            onFailure.run();
        }
        buffer.discardFirst(sent);
    }

    private void writePacket(int offset, int length, int status) throws IOException {
        int total = length + Message.HEADER_BYTES;
        socket.write(new byte[] {
            TABULAR_RESULT,
            (byte) status,
            (byte) (total >> 8),
            (byte) total,
            (byte) (sessionId >> 8),
            (byte) sessionId,
            (byte) ++packetNumber,
            0
        });
        socket.write(buffer.array(), offset, length);
    }
}

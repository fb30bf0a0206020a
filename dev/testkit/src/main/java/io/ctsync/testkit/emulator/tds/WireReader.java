package io.ctsync.testkit.emulator.tds;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads TDS's little-endian primitives from a message. */
final class WireReader {
    private final ByteBuffer buffer;

    WireReader(byte[] bytes, int length) {
        buffer = ByteBuffer.wrap(bytes, 0, length).order(ByteOrder.LITTLE_ENDIAN);
    }

    WireReader(byte[] bytes) {
        this(bytes, bytes.length);
    }

    int remaining() {
        return buffer.remaining();
    }

    WireReader seek(int position) {
        buffer.position(position);
        return this;
    }

    void skip(int count) {
        buffer.position(buffer.position() + count);
    }

    int peek() {
        return buffer.get(buffer.position()) & 0xFF;
    }

    int u8() {
        return buffer.get() & 0xFF;
    }

    int u16() {
        return buffer.getShort() & 0xFFFF;
    }

    int i32() {
        return buffer.getInt();
    }

    long i64() {
        return buffer.getLong();
    }

    long unsigned(int width) {
        long value = 0;
        for (int i = 0; i < width; i++) {
            value |= (long) u8() << (8 * i);
        }
        return value;
    }

    byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        buffer.get(bytes);
        return bytes;
    }

    /** UTF-16 code units as they are: a charset would replace the lone surrogates that SQL Server keeps. */
    String chars(int count) {
        char[] chars = new char[count];
        for (int i = 0; i < count; i++) {
            chars[i] = buffer.getChar();
        }
        return new String(chars);
    }

    String allChars() {
        return chars(remaining() / 2);
    }

    /** Text after a one-byte length. */
    String name() {
        return chars(u8());
    }
}

package io.ctsync.testkit.emulator.tds;

import java.util.Arrays;

/** A growing buffer of TDS's little-endian primitives. */
final class WireBuffer {
    private static final int USUAL_CAPACITY = 1 << 17;

    private byte[] bytes = new byte[1024];
    private int size;

    int size() {
        return size;
    }

    byte[] array() {
        return bytes;
    }

    void truncate(int newSize) {
        size = newSize;
    }

    /** Drops what was sent, and with it the room that one large value took. */
    void discardFirst(int count) {
        size -= count;
        byte[] target = bytes.length > USUAL_CAPACITY ? new byte[Math.max(size, USUAL_CAPACITY)] : bytes;
        System.arraycopy(bytes, count, target, 0, size);
        bytes = target;
    }

    WireBuffer u8(int value) {
        return unsigned(value, 1);
    }

    WireBuffer u16(int value) {
        return unsigned(value, 2);
    }

    WireBuffer i32(int value) {
        return unsigned(value, 4);
    }

    WireBuffer i64(long value) {
        return unsigned(value, 8);
    }

    WireBuffer unsigned(long value, int width) {
        reserve(width);
        set(size, value, width);
        size += width;
        return this;
    }

    WireBuffer bytes(byte[] value) {
        reserve(value.length);
        System.arraycopy(value, 0, bytes, size, value.length);
        size += value.length;
        return this;
    }

    /** UTF-16 code units as they are: a charset would replace the lone surrogates that SQL Server keeps. */
    WireBuffer chars(String value) {
        reserve(2 * value.length());
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            bytes[size++] = (byte) c;
            bytes[size++] = (byte) (c >> 8);
        }
        return this;
    }

    /** Text after a one-byte length. */
    WireBuffer name(String value) {
        return u8(value.length()).chars(value);
    }

    /** Text after a two-byte length. */
    WireBuffer text(String value) {
        return u16(value.length()).chars(value);
    }

    /** Leaves room for the length of what follows; {@link #endLength} fills it in. */
    int beginLength(int width) {
        unsigned(0, width);
        return size;
    }

    void endLength(int start, int width) {
        set(start - width, size - start, width);
    }

    void set(int position, long value, int width) {
        for (int i = 0; i < width; i++) {
            bytes[position + i] = (byte) (value >> (8 * i));
        }
    }

    private void reserve(int count) {
        if (size + count > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(size + count, bytes.length * 2));
        }
    }
}

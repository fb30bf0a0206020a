package io.ctsync.testkit.emulator.tds;

import java.nio.charset.Charset;

/**
 * A charset as Windows has it. Java leaves five bytes of code page 1252 unassigned, where SQL Server maps each to the
 * control character of the same number.
 */
final class CodePage {
    private static final Charset WINDOWS_1252 = Charset.forName("windows-1252");
    private static final String CHARACTERS_1252 = characters1252();

    private final Charset charset;
    private final boolean is1252;

    CodePage(Charset charset) {
        this.charset = charset;
        this.is1252 = charset.equals(WINDOWS_1252);
    }

    private static String characters1252() {
        StringBuilder characters = new StringBuilder();
        for (int code = 0; code < 256; code++) {
            char decoded = new String(new byte[] {(byte) code}, WINDOWS_1252).charAt(0);
            characters.append(decoded == 0xFFFD ? (char) code : decoded);
        }
        return characters.toString();
    }

    byte[] encode(String text) {
        if (!is1252) {
            return text.getBytes(charset);
        }
        byte[] bytes = new byte[text.length()];
        for (int i = 0; i < bytes.length; i++) {
            char c = text.charAt(i);
            int code = c < 0x80 ? c : CHARACTERS_1252.indexOf(c, 0x80);
            bytes[i] = (byte) (code < 0 ? '?' : code);
        }
        return bytes;
    }

    String decode(byte[] bytes) {
        if (!is1252) {
            return new String(bytes, charset);
        }
        char[] characters = new char[bytes.length];
        for (int i = 0; i < bytes.length; i++) {
            characters[i] = CHARACTERS_1252.charAt(bytes[i] & 0xFF);
        }
        return new String(characters);
    }
}

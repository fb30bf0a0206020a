package io.ctsync.testkit.emulator.tds;

import java.util.HashSet;
import java.util.Set;

/** What a LOGIN7 message asks for; of its feature extensions, only those that the emulator has. */
record Login(
        String user, String password, String database, String application, int packetBytes, Set<Integer> features) {
    static final int UTF8_FEATURE = 0x0A;
    static final int JSON_FEATURE = 0x0D;
    static final int VECTOR_FEATURE = 0x0E;
    private static final int END_OF_FEATURES = 0xFF;

    // Positions in the message's fixed part.
    private static final int PACKET_SIZE = 8;
    private static final int OPTION_FLAGS_3 = 27;
    private static final int USER = 40;
    private static final int PASSWORD = 44;
    private static final int APPLICATION = 48;
    private static final int EXTENSION = 56;
    private static final int DATABASE = 68;

    private static final int HAS_EXTENSION = 0x10;

    static Login parse(WireReader in) {
        int requested = in.seek(PACKET_SIZE).i32();
        return new Login(
                new WireReader(field(in, USER)).allChars(),
                unscramble(field(in, PASSWORD)),
                new WireReader(field(in, DATABASE)).allChars(),
                new WireReader(field(in, APPLICATION)).allChars(),
                requested == 0 ? 4096 : Math.max(512, Math.min(32767, requested)),
                features(in));
    }

    private static byte[] field(WireReader in, int position) {
        int offset = in.seek(position).u16();
        int characters = in.u16();
        return in.seek(offset).bytes(2 * characters);
    }

    private static String unscramble(byte[] password) {
        for (int i = 0; i < password.length; i++) {
            int swapped = (password[i] & 0xFF) ^ 0xA5;
            password[i] = (byte) (swapped << 4 | swapped >> 4);
        }
        return new WireReader(password).allChars();
    }

    private static Set<Integer> features(WireReader in) {
        Set<Integer> features = new HashSet<>();
        if ((in.seek(OPTION_FLAGS_3).u8() & HAS_EXTENSION) != 0) {
            in.seek(in.seek(in.seek(EXTENSION).u16()).i32());
            for (int id = in.u8(); id != END_OF_FEATURES; id = in.u8()) {
                in.skip(in.i32());
                features.add(id);
            }
        }
        features.retainAll(Set.of(UTF8_FEATURE, JSON_FEATURE, VECTOR_FEATURE));
        return features;
    }
}

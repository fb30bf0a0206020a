package io.ctsync.testkit.emulator.tds;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;

/** Dates and times on the wire: days since an epoch, and ticks since midnight. */
final class Temporals {
    private static final long YEAR_1 = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long YEAR_1900 = LocalDate.of(1900, 1, 1).toEpochDay();
    private static final long[] NANOS_PER_TICK = {
        1_000_000_000, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1_000, 100
    };

    private Temporals() {}

    static void writeDate(WireBuffer out, LocalDate value) {
        out.unsigned(value.toEpochDay() - YEAR_1, 3);
    }

    static LocalDate readDate(WireReader in) {
        return LocalDate.ofEpochDay(in.unsigned(3) + YEAR_1);
    }

    static void writeTime(WireBuffer out, LocalTime value, int scale) {
        out.unsigned(value.toNanoOfDay() / NANOS_PER_TICK[scale], timeBytes(scale));
    }

    static LocalTime readTime(WireReader in, int scale) {
        return LocalTime.ofNanoOfDay(in.unsigned(timeBytes(scale)) * NANOS_PER_TICK[scale]);
    }

    private static int timeBytes(int scale) {
        return scale <= 2 ? 3 : scale <= 4 ? 4 : 5;
    }

    static void writeDatetime2(WireBuffer out, LocalDateTime value, int scale) {
        writeTime(out, value.toLocalTime(), scale);
        writeDate(out, value.toLocalDate());
    }

    static LocalDateTime readDatetime2(WireReader in, int scale) {
        return readTime(in, scale).atDate(readDate(in));
    }

    static void writeDatetimeOffset(WireBuffer out, OffsetDateTime value, int scale) {
        writeDatetime2(out, value.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime(), scale);
        out.u16(value.getOffset().getTotalSeconds() / 60);
    }

    static OffsetDateTime readDatetimeOffset(WireReader in, int scale) {
        OffsetDateTime utc = readDatetime2(in, scale).atOffset(ZoneOffset.UTC);
        return utc.withOffsetSameInstant(ZoneOffset.ofTotalSeconds((short) in.u16() * 60));
    }

    static void writeSmallDatetime(WireBuffer out, LocalDateTime value) {
        out.unsigned(value.toLocalDate().toEpochDay() - YEAR_1900, 2);
        out.u16(value.toLocalTime().toSecondOfDay() / 60);
    }

    static LocalDateTime readSmallDatetime(WireReader in) {
        return LocalDate.ofEpochDay(in.u16() + YEAR_1900).atStartOfDay().plusMinutes(in.u16());
    }

    /** Three ticks make 10 ms. */
    static void writeDatetime(WireBuffer out, LocalDateTime value) {
        out.unsigned(value.toLocalDate().toEpochDay() - YEAR_1900, 4);
        out.unsigned((value.toLocalTime().toNanoOfDay() * 3 + 5_000_000) / 10_000_000, 4);
    }

    static LocalDateTime readDatetime(WireReader in) {
        LocalDate date = LocalDate.ofEpochDay(in.i32() + YEAR_1900);
        long hundredsOfNanos = (in.unsigned(4) * 100_000 + 1) / 3;
        return date.atStartOfDay().plusNanos(hundredsOfNanos * 100);
    }
}

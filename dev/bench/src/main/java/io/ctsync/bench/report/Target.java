package io.ctsync.bench.report;

import java.math.BigDecimal;

/** The bound that a figure should keep. */
public record Target(double bound, boolean isCeiling) {
    public static Target atLeast(double bound) {
        return new Target(bound, false);
    }

    public static Target atMost(double bound) {
        return new Target(bound, true);
    }

    String verdict(double value, String unit) {
        boolean met = isCeiling ? value <= bound : value >= bound;
        return "target " + (isCeiling ? "at most " : "at least ")
                + BigDecimal.valueOf(bound).stripTrailingZeros().toPlainString() + unit + (met ? ": met" : ": MISSED");
    }
}

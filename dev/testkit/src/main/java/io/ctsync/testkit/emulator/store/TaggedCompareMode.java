package io.ctsync.testkit.emulator.store;

import io.ctsync.testkit.emulator.types.Collation;
import io.ctsync.testkit.emulator.types.Ordering;
import io.ctsync.testkit.emulator.types.Types;
import org.h2.value.CompareMode;

/** Gives H2, which has one collation per database, a comparison per value; see {@link Encoding}. */
final class TaggedCompareMode extends CompareMode {
    TaggedCompareMode() {
        super("TAGGED", 0);
    }

    @Override
    public int compareString(String left, String right, boolean ignoreCase) {
        if (left.isEmpty() || right.isEmpty() || left.charAt(0) != right.charAt(0)) {
            return Integer.signum(left.compareTo(right));
        }
        char tag = left.charAt(0);
        return Integer.signum(
                switch (tag) {
                    case Encoding.BINARY_TAG -> withoutTrailingZeros(left).compareTo(withoutTrailingZeros(right));
                    case Encoding.VARIANT_TAG ->
                        Ordering.compare(Encoding.variant(left), Encoding.variant(right), Types.VARIANT);
                    case Encoding.OFFSET_TAG ->
                        left.substring(0, Encoding.INSTANT_END).compareTo(right.substring(0, Encoding.INSTANT_END));
                    default ->
                        Collation.withId(tag - Encoding.FIRST_COLLATION_TAG).compare(left, right, 1);
                });
    }

    private static String withoutTrailingZeros(String bytes) {
        int end = bytes.length();
        while (bytes.charAt(end - 1) == 0) {
            end--;
        }
        return bytes.substring(0, end);
    }
}

package io.ctsync.sink.dialect.postgres;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.LoneSurrogates;
import io.ctsync.common.model.Kind;
import io.ctsync.common.model.SqlType;
import io.ctsync.common.model.TableName;
import io.ctsync.common.model.Variant;
import io.ctsync.common.types.ContentDigest;
import io.ctsync.sink.config.InexactMode;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.dialect.ValueDoesNotFitException;
import io.ctsync.sink.model.Binding;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deals, as {@link InexactMode} says, with what no PostgreSQL column of the matching type could hold. */
final class InexactValues {
    private static final Logger LOG = LoggerFactory.getLogger(InexactValues.class);

    private enum Loss {
        NUL("NUL in text", "is replaced with U+FFFD"),
        SURROGATE("half a surrogate pair", "is replaced with U+FFFD"),
        DIGIT("a seventh fractional digit", "is cut off"),
        OFFSET("an offset", "is dropped, and the instant kept");

        private final String what;
        private final String effect;

        Loss(String what, String effect) {
            this.what = what;
            this.effect = effect;
        }
    }

    private final InexactMode mode;
    private final Set<List<Object>> reported = new HashSet<>();

    InexactValues(InexactMode mode) {
        this.mode = mode;
    }

    /** A key that would be altered stops the sink instead, unless it loses only its offset. */
    static boolean alters(Object value, Binding.Bound column) {
        Loss loss = loss(value, column.target().type());
        return loss != null && (loss == Loss.OFFSET || !column.source().isKey());
    }

    /** The nearest value that the column holds, where the mode allows that. */
    Object adjust(Object value, TableName table, Binding.Bound column) {
        if (value instanceof LocalTime && column.target().declaration().endsWith("with time zone")) {
            throw new ValueDoesNotFitException(
                    "it has no zone, nor a date by which to find its offset", "Make it a time without time zone");
        }
        Loss loss = loss(value, column.target().type());
        if (loss == null) {
            return value;
        }
        boolean isTime = loss == Loss.DIGIT || loss == Loss.OFFSET;
        String reason = "PostgreSQL can't hold " + loss.what;
        if (column.source().isKey() && loss != Loss.OFFSET) {
            // The nearest value could be another row's key.
            throw new ValueDoesNotFitException(
                    reason,
                    isTime
                            ? "Make the column text"
                            : "Correct the key at the source. Then stop both connectors, set this sink's offsets to the ends of its topics, mark their tables for a new copy, and resume");
        } else if (mode == InexactMode.FAIL || mode == InexactMode.TEXT) {
            throw new ValueDoesNotFitException(
                    reason, (isTime ? "Make the column text, or set " : "Set ") + SinkConfig.INEXACT_MODE + "=exact");
        } else if (mode == InexactMode.EXACT && column.exact() == null) {
            // Only a procedure's parameter gets no exact column.
            throw new ValueDoesNotFitException(
                    reason,
                    (isTime ? "Make the parameter text, or to" : "To") + " pass the nearest value set "
                            + SinkConfig.INEXACT_MODE + "=warn");
        } else if (column.exact() == null
                && reported.add(List.of(table, column.target().name(), loss))) {
            String where = "the column " + column.target().name() + " of " + table;
            LOG.warn(
                    "{}: in {} it {}. See {} for the alternatives.",
                    reason,
                    where,
                    loss.effect,
                    SinkConfig.INEXACT_MODE);
        }
        // PostgreSQL drops an offset itself.
        return loss == Loss.OFFSET
                ? value
                : value instanceof OffsetDateTime at
                        ? at.truncatedTo(ChronoUnit.MICROS)
                        : requireNonNull(ContentDigest.portable(value));
    }

    private static @Nullable Loss loss(Object value, SqlType target) {
        if (value instanceof String text) {
            return text.indexOf('\0') >= 0 ? Loss.NUL : LoneSurrogates.occurIn(text) ? Loss.SURROGATE : null;
        } else if (value instanceof Variant variant) {
            // A variant's times are kept as text.
            return variant.value() instanceof String text ? loss(text, target) : null;
        }
        // A column with fewer digits than PostgreSQL's most is simply too narrow.
        if (target.scale() == PostgresTypes.MAX_FRACTION_DIGITS
                && value instanceof Temporal time
                && !(value instanceof LocalDate)
                && time.get(ChronoField.NANO_OF_SECOND) % 1000 != 0) {
            return Loss.DIGIT;
        }
        return target.kind() == Kind.DATETIMEOFFSET
                        && value instanceof OffsetDateTime at
                        && at.getOffset().getTotalSeconds() != 0
                ? Loss.OFFSET
                : null;
    }
}

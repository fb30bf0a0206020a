package io.ctsync.cli.verify;

import io.ctsync.common.model.Kind;
import io.ctsync.common.model.SqlType;
import io.ctsync.common.types.Codec;
import io.ctsync.common.types.ContentDigest;
import io.ctsync.common.types.Decoding;
import io.ctsync.common.types.Encoding;
import io.ctsync.common.types.ValueText;
import io.ctsync.sink.dialect.postgres.KeyFolding;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.model.ExactValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Hashes a row of either side so that the two agree if the destination holds what the sink should have stored. */
final class RowHasher {
    private final Binding binding;
    private final List<String> keyNames;
    private final List<UnaryOperator<Object>> wire = new ArrayList<>();
    private final boolean[] nearest;
    private final boolean[] compared;

    /** @param exact whether the sink keeps every value exactly */
    RowHasher(Binding binding, Encoding encoding, boolean exact) {
        this.binding = binding;
        this.keyNames =
                binding.key().stream().map(column -> column.source().name()).toList();
        this.nearest = new boolean[binding.columns().size()];
        this.compared = new boolean[nearest.length];
        for (int i = 0; i < nearest.length; i++) {
            Binding.Bound column = binding.columns().get(i);
            SqlType type = column.source().type();
            boolean timeAsText = column.target().type().family() == Kind.Family.TEXT
                    && Set.of(Kind.TIME, Kind.DATETIME2, Kind.DATETIMEOFFSET).contains(type.kind());
            nearest[i] = !exact && !timeAsText;
            compared[i] = !column.isRewritten();
            wire.add(
                    encoding.equals(Encoding.EXACT)
                            ? value -> value
                            : roundTrip(encoding.codec(column.source()), type));
        }
    }

    /** @param row the bound columns, or just the key's */
    Spill.Fact ofSource(Spill.Kind kind, @Nullable Object[] row) {
        for (int i = 0; i < row.length; i++) {
            Object value = row[i];
            row[i] = value == null ? null : wire.get(i).apply(value);
        }
        return fact(kind, row);
    }

    Spill.Fact ofDestination(@Nullable Object[] row) {
        return fact(Spill.Kind.DESTINATION_ROW, ExactValues.asSource(binding, row));
    }

    private Spill.Fact fact(Spill.Kind kind, @Nullable Object[] row) {
        long id = 0;
        long content = 0;
        for (int i = 0; i < row.length; i++) {
            Object value = nearest[i] ? ContentDigest.portable(row[i]) : row[i];
            if (i < binding.keySize()) {
                id = ContentDigest.hash(id, folded(type(i), value));
            }
            if (compared[i]) {
                content = ContentDigest.hash(content, value);
            }
        }
        return new Spill.Fact(kind, id, content, ValueText.describeKey(keyNames, Arrays.asList(row)));
    }

    private SqlType type(int column) {
        return binding.columns().get(column).source().type();
    }

    /** Numbers need no folding: their hash is the same in every type. */
    private static @Nullable Object folded(SqlType type, @Nullable Object value) {
        boolean spelt = type.kind().hasSpellings() && type.family() != Kind.Family.FLOAT;
        return value != null && (spelt || value instanceof byte[]) ? KeyFolding.fold(type, value) : value;
    }

    /** Some of the source's modes round on the way. */
    private static UnaryOperator<Object> roundTrip(Codec codec, SqlType type) {
        UnaryOperator<Object> decoder = Decoding.decoder(codec.schema().get().build(), type);
        return value -> {
            try {
                return decoder.apply(codec.toConnect().apply(value));
            } catch (ArithmeticException unsendable) {
                return value;
            }
        };
    }
}

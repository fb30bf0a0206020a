package io.ctsync.testkit.emulator.tds;

import static io.ctsync.testkit.emulator.tds.ScriptedBackend.COLLATION;
import static io.ctsync.testkit.emulator.tds.ScriptedBackend.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import com.microsoft.sqlserver.jdbc.SQLServerPreparedStatement;
import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.Output;
import io.ctsync.testkit.emulator.api.Parameter;
import io.ctsync.testkit.emulator.api.Variant;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.Date;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import microsoft.sql.DateTimeOffset;
import microsoft.sql.Vector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TdsTypesTest {
    private static final UUID GUID = UUID.fromString("00112233-4455-6677-8899-aabbccddeeff");
    private static final byte[] BYTES = {1, -2, 3};

    private final ScriptedBackend backend = new ScriptedBackend();

    record Sample(DataType type, Object value) {
        @Override
        public String toString() {
            return type.toString();
        }
    }

    @AfterEach
    void stop() {
        backend.server.close();
    }

    static Stream<Sample> scalars() {
        return Stream.of(
                plain(Kind.BIT, true),
                plain(Kind.TINYINT, 255L),
                plain(Kind.SMALLINT, -32768L),
                plain(Kind.INT, (long) Integer.MIN_VALUE),
                plain(Kind.BIGINT, Long.MAX_VALUE),
                plain(Kind.REAL, -1.5),
                plain(Kind.FLOAT, Double.MAX_VALUE),
                plain(Kind.MONEY, new BigDecimal("-922337203685477.5808")),
                plain(Kind.SMALLMONEY, new BigDecimal("-214748.3648")),
                new Sample(new DataType(Kind.DECIMAL, 0, 38, 2, null), new BigDecimal("-" + "9".repeat(36) + ".99")),
                new Sample(new DataType(Kind.NUMERIC, 0, 9, 9, null), new BigDecimal("0.999999999")),
                plain(Kind.DATE, LocalDate.of(9999, 12, 31)),
                scaled(Kind.TIME, 0, LocalTime.of(23, 59, 59)),
                scaled(Kind.DATETIME2, 3, LocalDateTime.parse("2024-02-29T01:02:03.456")),
                plain(Kind.SMALLDATETIME, LocalDateTime.parse("2079-06-06T23:59")),
                plain(Kind.DATETIME, LocalDateTime.parse("1753-01-01T23:59:59.990")),
                scaled(Kind.DATETIMEOFFSET, 7, OffsetDateTime.parse("2024-01-01T00:30:00.1234567+05:45")),
                text(Kind.CHAR, 3, COLLATION, "é€ "),
                text(Kind.VARCHAR, 9, "Cyrillic_General_CI_AS", "привет"),
                text(Kind.VARCHAR, 9, "Japanese_CI_AS", "日本語"),
                text(Kind.VARCHAR, 9, "Latin1_General_100_CI_AS_SC_UTF8", "é😀"),
                text(Kind.NCHAR, 2, "Latin1_General_BIN2", "😀"),
                text(Kind.NVARCHAR, 9, "Latin1_General_100_CS_AI", ""),
                new Sample(new DataType(Kind.BINARY, 3, 0, 0, null), BYTES),
                new Sample(new DataType(Kind.VARBINARY, 9, 0, 0, null), new byte[0]));
    }

    static Stream<Sample> bulkLoadable() {
        return Stream.concat(
                scalars(),
                Stream.of(
                        text(Kind.VARCHAR, DataType.MAX, COLLATION, "é".repeat(100_000)),
                        text(Kind.NVARCHAR, DataType.MAX, COLLATION, "😀".repeat(100_000)),
                        text(Kind.NVARCHAR, DataType.MAX, COLLATION, ""),
                        text(Kind.TEXT, 0, COLLATION, "é"),
                        text(Kind.NTEXT, 0, COLLATION, "日本"),
                        plain(Kind.IMAGE, BYTES),
                        new Sample(new DataType(Kind.VARBINARY, DataType.MAX, 0, 0, null), new byte[100_000])));
    }

    static Stream<Sample> readable() {
        return Stream.concat(
                bulkLoadable(),
                Stream.of(
                        plain(Kind.UNIQUEIDENTIFIER, GUID),
                        plain(Kind.DATE, LocalDate.of(1, 1, 1)),
                        scaled(Kind.TIME, 7, LocalTime.parse("23:59:59.9999999")),
                        plain(Kind.ROWVERSION, new byte[] {0, 0, 0, 0, 0, 0, 7, -47}),
                        plain(Kind.XML, "<a>日本</a>"),
                        plain(Kind.JSON, "{\"a\":\"😀\"}"),
                        plain(Kind.HIERARCHYID, new byte[0]),
                        plain(Kind.GEOMETRY, BYTES),
                        plain(Kind.GEOGRAPHY, BYTES)));
    }

    @ParameterizedTest
    @MethodSource("readable")
    void theDriverReadsEachType(Sample sample) throws Exception {
        backend.script = (sql, output) -> select(output, sample.type(), sample.value(), null, sample.value());
        try (Connection connection = backend.connect("")) {
            ResultSet rows = connection.createStatement().executeQuery("select");
            Kind kind = sample.type().kind();
            assertThat(rows.getMetaData().getColumnTypeName(1))
                    .isEqualToIgnoringCase(kind == Kind.ROWVERSION ? "timestamp" : kind.name());
            for (Object expected : Arrays.asList(sample.value(), null, sample.value())) {
                assertThat(rows.next()).isTrue();
                assertThat(read(rows, sample)).isEqualTo(expected);
            }
            assertThat(rows.next()).isFalse();
        }
    }

    @ParameterizedTest
    @MethodSource("scalars")
    void theDriverReadsEachBaseTypeOfAVariant(Sample sample) throws Exception {
        backend.script = (sql, output) ->
                select(output, DataType.of(Kind.SQL_VARIANT), null, new Variant(sample.type(), sample.value()));
        try (Connection connection = backend.connect("")) {
            ResultSet rows = connection.createStatement().executeQuery("select");
            assertThat(rows.next()).isTrue();
            assertThat(rows.getObject(1)).isNull();
            assertThat(rows.next()).isTrue();
            assertThat(readVariant(rows, sample)).isEqualTo(sample.value());
        }
    }

    static Stream<Sample> variants() {
        return Stream.of(plain(Kind.INT, 5L), text(Kind.NVARCHAR, 2, "Latin1_General_100_CS_AI", "日本"))
                .map(base -> plain(Kind.SQL_VARIANT, new Variant(base.type(), base.value())));
    }

    @ParameterizedTest
    @MethodSource({"bulkLoadable", "variants"})
    void bulkLoadsEachType(Sample sample) throws Exception {
        backend.acceptBulkCopyInto(sample.type());
        bulkCopy(output -> select(output, sample.type(), sample.value(), null));
        assertThat(backend.loadedRows).containsExactly(new Object[] {sample.value()}, new Object[] {null});
    }

    @Test
    void loadsNothingOfABulkCopyThatTheClientWithdraws() throws Exception {
        DataType type = DataType.of(Kind.BIGINT);
        backend.acceptBulkCopyInto(type);
        Object[] values = Collections.nCopies(10_000, (Object) 1L).toArray();
        values[values.length - 1] = "fails at the source";
        assertThatThrownBy(() -> bulkCopy(output -> select(output, type, values)))
                .isInstanceOf(SQLException.class);
        assertThat(backend.loadedRows).isEmpty();
    }

    @Test
    void receivesParameters() throws Exception {
        String longText = "😀".repeat(5000);
        OffsetDateTime moment = OffsetDateTime.parse("2024-01-01T00:30:00.1234567-08:00");
        try (Connection connection = backend.connect("sendTimeAsDatetime=false")) {
            List<Object> values = List.of(
                    true,
                    5L,
                    1.5,
                    new BigDecimal("-1.50"),
                    "lone \ud800",
                    longText,
                    BYTES,
                    new byte[9000],
                    moment,
                    moment.toLocalDateTime(),
                    moment.toLocalDate(),
                    moment.toLocalTime(),
                    "<a>é</a>",
                    "[\"é\"]",
                    "[1.5,-0.1]");
            SQLServerPreparedStatement statement = connection
                    .prepareStatement("update " + "?,".repeat(values.size() + 2))
                    .unwrap(SQLServerPreparedStatement.class);
            for (int i = 0; i < 12; i++) {
                statement.setObject(i + 1, values.get(i));
            }
            SQLXML xml = connection.createSQLXML();
            xml.setString("<a>é</a>");
            statement.setSQLXML(13, xml);
            statement.setObject(14, "[\"é\"]", microsoft.sql.Types.JSON);
            statement.setObject(15, vector(), microsoft.sql.Types.VECTOR);
            statement.setNull(16, Types.DECIMAL);
            statement.setObject(17, GUID, microsoft.sql.Types.GUID);
            statement.executeUpdate();

            List<Object> received =
                    backend.parameters.stream().map(Parameter::value).toList();
            for (int i = 0; i < values.size(); i++) {
                assertThat(received.get(i)).as("parameter %d", i).isEqualTo(values.get(i));
            }
            assertThat(received.get(15)).isNull();
            assertThat(received.get(16)).hasToString(GUID.toString());
        }
    }

    @Test
    void sendsVectorsAsTheClientAsks() throws Exception {
        backend.script = (sql, output) -> select(output, new DataType(Kind.VECTOR, 2, 0, 0, null), "[1.5, -0.1]");
        try (Connection connection = backend.connect("")) {
            ResultSet rows = connection.createStatement().executeQuery("select");
            rows.next();
            assertThat(rows.getObject(1, Vector.class).getData()).isEqualTo(vector().getData());
        }
        try (Connection connection = backend.connect("vectorTypeSupport=off")) {
            ResultSet rows = connection.createStatement().executeQuery("select");
            rows.next();
            assertThat(rows.getString(1)).isEqualTo("[1.5000000e+000,-1.0000000e-001]");
        }
    }

    @Test
    void mapsEveryByteOfCodePage1252() {
        byte[] bytes = {(byte) 0x80, (byte) 0x81, (byte) 0x8D, (byte) 0x8F, (byte) 0x90, (byte) 0x9D};
        CodePage codePage = Collation.named(COLLATION).codePage();
        assertThat(codePage.decode(bytes)).isEqualTo("€\u0081\u008d\u008f\u0090\u009d");
        assertThat(codePage.encode(codePage.decode(bytes))).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {COLLATION, "Latin1_General_100_BIN2_UTF8", "Japanese_CS_AI_KS", "Turkish_BIN"})
    void namesACollationFromItsBytes(String name) {
        WireBuffer bytes = new WireBuffer();
        Collation.named(name.toLowerCase(Locale.ROOT)).write(bytes);
        assertThat(Collation.read(new WireReader(bytes.array())).name()).isEqualTo(name);
    }

    /** The driver copies from a result set of a second server, and so sends each type in its native form. */
    private void bulkCopy(Consumer<Output> rows) throws SQLException {
        ScriptedBackend source = new ScriptedBackend();
        source.script = (sql, output) -> rows.accept(output);
        try (TdsServer server = source.server;
                Connection from = source.connect("");
                Connection to = backend.connect("");
                SQLServerBulkCopy copy = new SQLServerBulkCopy(to)) {
            copy.setDestinationTableName("t" + server.port());
            try {
                copy.writeToServer(from.createStatement().executeQuery("select"));
            } finally {
                assertThat(to.isValid(5)).isTrue();
            }
        }
    }

    private static Object read(ResultSet rows, Sample sample) throws SQLException {
        return sample.value() instanceof byte[]
                ? rows.getBytes(1)
                : rows.getObject(1, sample.value().getClass());
    }

    /** The driver gives a variant's dates only as its own and java.sql's classes. */
    private static Object readVariant(ResultSet rows, Sample sample) throws SQLException {
        return switch (sample.type().kind()) {
            case DATE -> ((Date) rows.getObject(1)).toLocalDate();
            case SMALLDATETIME, DATETIME, DATETIME2 -> ((Timestamp) rows.getObject(1)).toLocalDateTime();
            case DATETIMEOFFSET -> ((DateTimeOffset) rows.getObject(1)).getOffsetDateTime();
            default -> read(rows, sample);
        };
    }

    private static Vector vector() {
        return new Vector(2, Vector.VectorDimensionType.FLOAT32, new Float[] {1.5f, -0.1f});
    }

    private static Sample plain(Kind kind, Object value) {
        return new Sample(DataType.of(kind), value);
    }

    private static Sample scaled(Kind kind, int scale, Object value) {
        return new Sample(new DataType(kind, 0, 0, scale, null), value);
    }

    private static Sample text(Kind kind, int length, String collation, String value) {
        return new Sample(new DataType(kind, length, 0, 0, collation), value);
    }
}

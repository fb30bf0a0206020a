package io.ctsync.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.sqlserver.jdbc.ISQLServerBulkData;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Unicode columns hold any UTF-16 units, such as the half of a pair that LEFT or a short column leaves behind. */
class SurrogateContractTest extends Contract {
    private static final String HALF = "N'a' + NCHAR(55357)";
    private static final String TEXT = "a" + (char) 0xD83D;
    private static final String BYTES = "0x61003DD8";

    @ParameterizedTest
    @ValueSource(strings = {"nchar(2)", "nvarchar(10)", "nvarchar(max)", "ntext", "sql_variant"})
    void halfAPairIsStoredExactly(String type) {
        sql.run("CREATE TABLE s (v " + type + ")", "INSERT s VALUES (" + HALF + ")");

        assertThat(sql.row("SELECT CAST(CAST(v AS nvarchar(max)) AS varbinary(max)) FROM s"))
                .isEqualTo(BYTES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"nchar(2)", "nvarchar(10)", "nvarchar(max)", "sql_variant"})
    void aCastToBinaryAndBackKeepsIt(String type) {
        sql.run("CREATE TABLE s (v " + type + ")", "INSERT s VALUES (CAST(" + BYTES + " AS nvarchar(10)))");

        assertThat(sql.row("SELECT CAST(v AS varbinary(20)), CAST(v AS varbinary(max)) FROM s"))
                .isEqualTo(BYTES + "|" + BYTES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"nchar(2)", "nvarchar(10)", "nvarchar(max)", "ntext"})
    void getBytesGivesTheStoredUnitsWhereGetStringReplacesThem(String type) throws SQLException {
        sql.run("CREATE TABLE s (v " + type + ")", "INSERT s VALUES (" + HALF + ")");
        try (Statement statement = sql.connection().createStatement();
                ResultSet row = statement.executeQuery("SELECT v, v FROM s")) {
            assertThat(row.next()).isTrue();
            assertThat(row.getBytes(1)).containsExactly(0x61, 0x00, 0x3D, 0xD8);
            assertThat(row.getString(2)).isEqualTo("a" + (char) 0xFFFD);
        }
    }

    @Test
    void keysThatDifferInHalfAPairStayApartUnderABinaryCollation() {
        sql.run(
                "CREATE TABLE s (k nvarchar(10) COLLATE Latin1_General_100_BIN2 PRIMARY KEY)",
                "ALTER TABLE s ENABLE CHANGE_TRACKING",
                "INSERT s VALUES (" + HALF + "), (N'a' + NCHAR(55358)), (N'a' + NCHAR(65533)), (N'a')");
        assertThat(sql.row("SELECT CAST(k AS varbinary(20)) FROM s WHERE k = ?", TEXT))
                .isEqualTo(BYTES);

        sql.run("DELETE s WHERE k = " + HALF);
        assertThat(sql.rows("SELECT CAST(c.k AS varbinary(20)), CAST(s.k AS varbinary(20))"
                        + " FROM CHANGETABLE(CHANGES s, 0) AS c LEFT JOIN s ON s.k = c.k ORDER BY c.k"))
                .containsExactly("0x6100|0x6100", BYTES + "|null", "0x61003ED8|0x61003ED8", "0x6100FDFF|0x6100FDFF");
    }

    @ParameterizedTest
    @CsvSource({"nvarchar(10), 1", "nvarchar(max), 1", "nvarchar(max), 5000"})
    void aParameterCarriesIt(String type, int repeats) {
        sql.run("CREATE TABLE s (v " + type + ")");
        sql.rows("INSERT s VALUES (?)", TEXT.repeat(repeats));

        assertStored(repeats);
    }

    @ParameterizedTest
    @CsvSource({"nvarchar(10), 10, 1", "nvarchar(max), 1073741823, 1", "nvarchar(max), 1073741823, 5000"})
    void bulkCopyCarriesIt(String type, int precision, int repeats) throws SQLException {
        sql.run("CREATE TABLE s (v " + type + ")");
        try (SQLServerBulkCopy copy = new SQLServerBulkCopy(sql.connection())) {
            copy.setDestinationTableName("s");
            copy.writeToServer(new OneText(TEXT.repeat(repeats), precision));
        }

        assertStored(repeats);
    }

    private void assertStored(int repeats) {
        assertThat(sql.row("SELECT CAST(v AS varbinary(max)) FROM s"))
                .isEqualTo("0x" + BYTES.substring(2).repeat(repeats));
    }

    private static final class OneText implements ISQLServerBulkData {
        private static final long serialVersionUID = 1;

        private final String text;
        private final int precision;
        private int position;

        OneText(String text, int precision) {
            this.text = text;
            this.precision = precision;
        }

        @Override
        public Set<Integer> getColumnOrdinals() {
            return Set.of(1);
        }

        @Override
        public String getColumnName(int column) {
            return "v";
        }

        @Override
        public int getColumnType(int column) {
            return Types.NVARCHAR;
        }

        @Override
        public int getPrecision(int column) {
            return precision;
        }

        @Override
        public int getScale(int column) {
            return 0;
        }

        @Override
        public Object[] getRowData() {
            return new Object[] {text};
        }

        @Override
        public boolean next() {
            return position++ == 0;
        }
    }
}

package io.ctsync.sink.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.common.model.SqlType;
import io.ctsync.common.types.ValueText;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueCoercionTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "int | 255 | tinyint | 255",
                "decimal(9,2) | 3.00 | int | 3",
                "bit | 1 | decimal(3,1) | 1.0",
                "decimal(19,4) | -922337203685477.5808 | money | -922337203685477.5808",
                "float | 0.5 | real | 0.5",
                "int | 12 | varchar(2) | 12",
                "date | 2024-01-02 | datetime | 2024-01-02T00:00:00",
                "datetime2(7) | 2024-01-02T00:00:00.997 | datetime | 2024-01-02T00:00:00.997"
            })
    void aValueFindsItsEqual(String from, String value, String to, String expected) {
        assertThat(ValueText.format(fit(from, value, to))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "int | 256 | tinyint",
                "int | 2 | bit",
                "decimal(9,2) | 3.01 | int",
                "int | 100 | decimal(4,2)",
                "decimal(19,4) | 922337203685477.5808 | money",
                "bigint | 9007199254740993 | float",
                "int | 123 | varchar(2)",
                "varbinary(2) | 0102 | binary(1)",
                "varbinary(2) | 0102 | nvarchar(max)",
                "nvarchar(9) | 1 | int",
                "datetime2(0) | 2024-01-02T00:00:01 | date",
                "datetime2(0) | 2024-01-02T00:00:01 | smalldatetime",
                "date | 1752-12-31 | datetime",
                "datetime2(0) | 2024-01-02T03:04:05 | datetimeoffset(0)",
                "time(7) | 00:00:00.0000001 | time(6)",
                "datetimeoffset(0) | 2024-01-02T03:04:05+01:00 | datetime2(7)",
                "vector(2) | [1,2] | vector(3)"
            })
    void orIsRefused(String from, String value, String to) {
        assertThatThrownBy(() -> fit(from, value, to)).isInstanceOf(ValueDoesNotFitException.class);
    }

    private static Object fit(String from, String value, String to) {
        return ValueCoercion.into(
                SqlType.parse(to, null), ValueText.parse(SqlType.parse(from, null), value), String::length);
    }
}

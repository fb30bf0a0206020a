package io.ctsync.common.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.common.model.SqlType;
import io.ctsync.common.types.ValueText;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyFoldingTest {
    @ParameterizedTest
    @CsvSource({
        "varchar(9), SQL_Latin1_General_CP1_CI_AS, ab, 'AB ', true",
        "varchar(9), SQL_Latin1_General_CP1_CI_AS, e, é, false",
        "varchar(9), SQL_Latin1_General_CP1_CI_AS, Straße, Strasse, false",
        "nvarchar(9), SQL_Latin1_General_CP1_CI_AS, Straße, Strasse, true",
        "nvarchar(9), Latin1_General_CI_AI, É, e, true",
        "nvarchar(9), Latin1_General_CS_AS, a, A, false",
        "nvarchar(9), Latin1_General_BIN2, a, 'a ', true",
        "nvarchar(9), Latin1_General_BIN2, a, ' a', false",
        "nvarchar(9), Turkish_CI_AS, I, i, false",
        "nvarchar(9), Turkish_CI_AS, İ, i, true",
        "nvarchar(9), Japanese_CI_AS, ｱＡ, あa, true",
        "nvarchar(9), Japanese_CI_AS_KS_WS, ア, あ, false",
        "varbinary(9), , 01, 0100, true",
        "datetimeoffset(0), , 2024-01-01T01:00+01:00, 2024-01-01T00:00Z, true"
    })
    void keysFoldAsTheirCollationCompares(
            String declaration, String collation, String one, String other, boolean equal) {
        SqlType type = SqlType.parse(declaration, collation);

        assertThat(KeyFolding.fold(type, ValueText.parse(type, one))
                        .equals(KeyFolding.fold(type, ValueText.parse(type, other))))
                .isEqualTo(equal);
    }
}

package io.ctsync.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The server never opens Always Encrypted's keys, so made-up ones will do. */
class EncryptionContractTest extends Contract {
    @BeforeEach
    void createKeys() {
        sql.run(
                "CREATE COLUMN MASTER KEY cmk WITH (KEY_STORE_PROVIDER_NAME = 'MSSQL_CERTIFICATE_STORE',"
                        + " KEY_PATH = 'CurrentUser/My/" + "0".repeat(40) + "')",
                "CREATE COLUMN ENCRYPTION KEY cek"
                        + " WITH VALUES (COLUMN_MASTER_KEY = cmk, ALGORITHM = 'RSA_OAEP', ENCRYPTED_VALUE = 0x01)",
                "CREATE TABLE e (id int PRIMARY KEY, code nvarchar(20) COLLATE Latin1_General_BIN2"
                        + encrypted("DETERMINISTIC") + ", pay int" + encrypted("RANDOMIZED") + " NULL)",
                "ALTER TABLE e ENABLE CHANGE_TRACKING");
    }

    private static String encrypted(String type) {
        return " ENCRYPTED WITH (COLUMN_ENCRYPTION_KEY = cek, ENCRYPTION_TYPE = " + type
                + ", ALGORITHM = 'AEAD_AES_256_CBC_HMAC_SHA_256')";
    }

    @Test
    void aPlainUserSeesWhichColumnsAreEncrypted() throws SQLException {
        Sql user = connectAsUser();
        sql.run("GRANT SELECT ON e TO u");

        assertThat(user.rows("SELECT name, TYPE_NAME(user_type_id), encryption_type FROM sys.columns"
                        + " WHERE object_id = OBJECT_ID('e') ORDER BY column_id"))
                .containsExactly("id|int|null", "code|nvarchar|1", "pay|int|2");
    }

    @Test
    void onlyTheOtherColumnsTakePlainValues() {
        assertThat(sql.error("INSERT e (id, pay) VALUES (1, 70)")).isEqualTo(206);

        sql.run("INSERT e (id) VALUES (1)");
        assertThat(sql.row("SELECT id FROM CHANGETABLE(CHANGES e, 0) AS c")).isEqualTo("1");
    }
}

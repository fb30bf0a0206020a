package io.ctsync.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class JdbcUrlTest {
    @Test
    void replacesTheDatabaseAndCredentialsOfSqlServer() {
        JdbcUrl url =
                JdbcUrl.parse("jdbc:sqlserver://db:1433;Database=old;userName=sa;PASSWORD={a;b}}c};encrypt=false");
        assertThat(url.password()).contains("a;b}c");
        assertThat(JdbcUrl.parse(url.text()).password()).contains("a;b}c");
        assertThat(url.withDatabase("new").withoutCredentials().text())
                .isEqualTo("jdbc:sqlserver://db:1433;databaseName=new;encrypt=false");
    }

    @Test
    void replacesTheDatabaseAndCredentialsOfPostgres() {
        JdbcUrl url = JdbcUrl.parse("jdbc:postgresql://db:5432/old?user=me&password=a%26b");
        assertThat(url.password()).contains("a&b");
        assertThat(url.withDatabase("new").withCredentials("you", "c=d").text())
                .isEqualTo("jdbc:postgresql://db:5432/new?password=c%3Dd&user=you");
    }

    @Test
    void keepsPasswordsOutOfMessages() {
        assertThat(JdbcUrl.parse("jdbc:sqlserver://db;password=secret")).hasToString("jdbc:sqlserver://db");
        assertThatThrownBy(() -> JdbcUrl.parse("jdbc:other://db;password=secret"))
                .message()
                .doesNotContain("secret");
    }
}

package io.ctsync.source.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowFilterTest {
    @ParameterizedTest
    @ValueSource(strings = {"a = 'it''s; -- (?'", "[a;]]b(] = 1", "(a = 1 OR b IN (1, 2)) AND c - -1 > 0"})
    void aConditionIsAccepted(String condition) {
        assertThat(new RowFilter(condition).sql()).isEqualTo("(" + condition + ")");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1 = 1) DROP TABLE t SELECT (1",
                "a = 1;",
                "a = 1 --",
                "a = 1 /*",
                "a = 'open",
                "(a = 1",
                "a = ?",
                "[a = 1"
            })
    void anythingThatCouldLeaveItsParenthesesIsRefused(String condition) {
        assertThatThrownBy(() -> new RowFilter(condition)).hasMessageContaining("one condition");
    }
}

package io.ctsync.sink.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NameMapTest {
    @Test
    void takesBracketsSpacesAndAnyLetterCase() {
        NameMap map = NameMap.parse(" dbo.Order Lines : a.b ,[x.y].[a]]:,b]:c.[ d ], ", 2, 2);

        assertThat(map.get("DBO", "order lines")).contains(List.of("a", "b"));
        assertThat(map.get("x.y", "a]:,b")).contains(List.of("c", " d "));
        assertThat(map.get("dbo", "other")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "a:b", "a.b:c", "a.b.c:d.e", "a.[b:c.d", "a.b:c.d,,", "a.b:c.d, a.b:e.f", "a. :c.d"})
    void refusesAnythingElse(String text) {
        assertThatThrownBy(() -> NameMap.parse(text, 2, 2)).isInstanceOf(IllegalArgumentException.class);
    }
}

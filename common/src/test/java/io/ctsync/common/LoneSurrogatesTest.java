package io.ctsync.common;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LoneSurrogatesTest {
    private static final String UNITS = "a.+1\uFFFD\uD83D\uD83E\uDE00";

    @Test
    void everyTextSurvivesUtf8AndKeysStayDistinct() {
        Random random = new Random(1);
        Map<String, String> keys = new HashMap<>();
        for (int i = 0; i < 5000; i++) {
            String text = random.ints(random.nextInt(6), 0, UNITS.length())
                    .mapToObj(at -> UNITS.substring(at, at + 1))
                    .collect(joining());
            assertThat(LoneSurrogates.occurIn(text))
                    .isEqualTo(!throughUtf8(text).equals(text));
            assertThat(Json.read(throughUtf8(Json.write(text)), String.class)).isEqualTo(text);
            if (LoneSurrogates.occurIn(text)) {
                String patch = LoneSurrogates.patch(text);
                String key = throughUtf8(LoneSurrogates.distinct(text));
                assertThat(LoneSurrogates.restored(throughUtf8(LoneSurrogates.replaced(text)), patch))
                        .isEqualTo(text);
                assertThat(LoneSurrogates.restored(key, patch)).isEqualTo(text);
                assertThat(keys.computeIfAbsent(key, unused -> text)).isEqualTo(text);
            }
        }
        assertThat(keys).hasSizeGreaterThan(1000);
    }

    @Test
    void aValueThatATransformHasMaskedStaysMasked() {
        assertThat(LoneSurrogates.restored("***", LoneSurrogates.patch("a\uD83Dlonger\uDE00")))
                .isEqualTo("***");
    }

    private static String throughUtf8(String text) {
        return new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
    }
}

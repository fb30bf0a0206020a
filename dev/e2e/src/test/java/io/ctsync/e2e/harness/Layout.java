package io.ctsync.e2e.harness;

import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** The source's topic.layout. */
public enum Layout {
    TABLE,
    PUBLICATION;

    /** Each layout with each destination. */
    public static Stream<Arguments> everywhere() {
        return Arrays.stream(values())
                .flatMap(layout ->
                        Arrays.stream(Destination.values()).map(destination -> Arguments.of(layout, destination)));
    }

    public Pipeline pipeline(Destination destination) {
        Pipeline pipeline = new Pipeline(destination);
        return this == TABLE ? pipeline : pipeline.published();
    }
}

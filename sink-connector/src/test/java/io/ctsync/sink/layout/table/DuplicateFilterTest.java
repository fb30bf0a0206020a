package io.ctsync.sink.layout.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.common.wire.RecordVersion;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DuplicateFilterTest {
    private static final RecordVersion LAST = new RecordVersion(0, 5, true, 0, 5, 5, null);

    @ParameterizedTest
    @CsvSource({
        "5, 5, 5, false",
        "5, 5, 4, true",
        "5, 6, 4, false",
        "5, 4, 4, true",
        "5, 4, 6, false",
        "4, 5, 9, true",
        "4, 9, 9, false",
        "6, 1, 1, false"
    })
    void aRecordIsStaleOnlyIfANewerOneStandsForIt(long generation, long run, long asOf, boolean stale) {
        assertThat(DuplicateFilter.isStale(new RecordVersion(0, generation, true, 0, run, asOf, null), LAST))
                .isEqualTo(stale);
    }
}

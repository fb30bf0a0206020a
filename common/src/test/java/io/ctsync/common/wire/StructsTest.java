package io.ctsync.common.wire;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;

class StructsTest {
    @Test
    void theQuickWayGivesWhatPutWouldAndKeepsNoArrayOfTheCallers() {
        assertThat(Structs.isQuick()).isTrue();
        Object[] values = {"a", "b", "c", "d"};
        Struct struct = Structs.of(ControlRecord.KEY_SCHEMA, values);
        Struct expected = Structs.checked(ControlRecord.KEY_SCHEMA, values);
        values[0] = "changed";
        assertThat(struct).isEqualTo(expected);
        assertThat(struct.get("type")).isEqualTo("a");
    }
}

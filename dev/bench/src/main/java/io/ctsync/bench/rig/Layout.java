package io.ctsync.bench.rig;

/** The source's topic.layout, and the example that has it. */
public enum Layout {
    TABLE("source.json"),
    PUBLICATION("source-publication.json");

    final String example;

    Layout(String example) {
        this.example = example;
    }
}

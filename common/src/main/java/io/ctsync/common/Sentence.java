package io.ctsync.common;

/** For a server's message that stands amid our own. */
public final class Sentence {
    private Sentence() {}

    public static String closed(String text) {
        return text.matches("(?s).*[.!?]\\)?") ? text : text + ".";
    }
}

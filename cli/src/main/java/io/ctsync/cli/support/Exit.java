package io.ctsync.cli.support;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** The exit codes, which are the same for every command. */
public enum Exit {
    OK("All is well."),
    FOUND("It found a problem, an unhealthy table or a difference."),
    BAD_INPUT("An argument or a connector's file is wrong."),
    NO_ANSWER("A server didn't answer or refused, or a table couldn't be compared yet.");

    private final String meaning;

    Exit(String meaning) {
        this.meaning = meaning;
    }

    public int code() {
        return ordinal();
    }

    public static Map<String, String> meanings() {
        Map<String, String> meanings = new TreeMap<>();
        Arrays.stream(values()).forEach(exit -> meanings.put(Integer.toString(exit.code()), exit.meaning));
        return meanings;
    }
}

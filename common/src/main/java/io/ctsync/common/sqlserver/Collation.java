package io.ctsync.common.sqlserver;

import java.util.Locale;

/** What the name of a SQL Server collation says about which strings are equal. */
public record Collation(String name) {
    public boolean isBinary() {
        return has("BIN") || has("BIN2");
    }

    public boolean ignoresCase() {
        return has("CI");
    }

    public boolean ignoresAccents() {
        return has("AI");
    }

    public boolean has(String flag) {
        return (name.toUpperCase(Locale.ROOT) + "_").contains("_" + flag + "_");
    }

    public boolean startsWith(String prefix) {
        return name.regionMatches(true, 0, prefix, 0, prefix.length());
    }
}

package io.ctsync.testkit;

import java.nio.file.Files;
import java.nio.file.Path;

/** Where the checkout is. */
public final class Project {
    private Project() {}

    /** Maven and the scripts set {@code ctsync.root}; an IDE starts somewhere below it. */
    public static Path root() {
        Path start = Path.of(System.getProperty("ctsync.root", "")).toAbsolutePath();
        for (Path folder = start; folder != null; folder = folder.getParent()) {
            if (Files.isDirectory(folder.resolve(".mvn"))) {
                return folder;
            }
        }
        throw new IllegalStateException(start + " is not inside the checkout; set -Dctsync.root");
    }
}

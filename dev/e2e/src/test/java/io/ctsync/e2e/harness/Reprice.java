package io.ctsync.e2e.harness;

import io.ctsync.testkit.Project;
import io.ctsync.testkit.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.regex.Pattern;

/** The manual's example of a replicated call, taken from the files that users get. */
public final class Reprice {
    public static final String PRODUCTS = "id int PRIMARY KEY, category int NOT NULL, price decimal(12,2) NOT NULL";

    private Reprice() {}

    public static String insert(int rows) {
        return "INSERT products SELECT n, n % 2, n * 0.37 FROM " + Pipeline.numbers(rows);
    }

    public static void installHelper(TestDatabase source) {
        String script = read("config-examples/source-calls.sql");
        source.execute(script.replace("TO ctsync;", "TO public;").split("(?m)^GO$"));
    }

    public static void installAtSource(TestDatabase source) {
        installHelper(source);
        source.execute(read("config-examples/source-reprice.sql"));
    }

    /** PostgreSQL is told not to look for the table, which the sink is still to create. */
    public static void installAtDestination(TestDatabase destination) {
        if (destination.jdbcUrl().isPostgres()) {
            String example = Pattern.compile("(?s)CREATE PROCEDURE dbo\\.reprice.*?\\$\\$;")
                    .matcher(read("docs/procedures.md"))
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group();
            destination.execute("CREATE SCHEMA IF NOT EXISTS dbo", "SET check_function_bodies = off", example);
        } else {
            destination.execute(
                    read("config-examples/source-reprice.sql").replaceFirst("EXEC ctsync.announce_call.*", ""));
        }
    }

    private static String read(String file) {
        try {
            return Files.readString(Project.root().resolve(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

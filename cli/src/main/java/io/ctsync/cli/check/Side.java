package io.ctsync.cli.check;

import static java.util.stream.Collectors.joining;

import io.ctsync.cli.db.ScriptSql;
import java.util.List;
import java.util.stream.Stream;

/** The findings for one database, and the script that mends those that a script can. */
public record Side(List<Finding> findings, String script) {
    static Side unreachable(List<Finding> findings) {
        return new Side(findings, "");
    }

    static Side inTsql(String database, List<Finding> findings) {
        // Each statement gets a batch of its own, so that one failure leaves the rest to run.
        String script = statements(findings)
                .map(statement -> ScriptSql.onlyIn(database, statement) + "\nGO\n")
                .collect(joining());
        if (!script.isEmpty() && !Finding.isScriptable(database)) {
            Finding why = Finding.warning(
                    database,
                    "Its name has a control character or $(, so there is no script. --json has each fix.",
                    List.of());
            return new Side(Stream.concat(findings.stream(), Stream.of(why)).toList(), "");
        }
        return new Side(findings, script.isEmpty() ? "" : ScriptSql.use(database) + "\nGO\n" + script);
    }

    static Side inPlainSql(List<Finding> findings) {
        return new Side(
                findings,
                statements(findings).map(statement -> statement + "\n").collect(joining()));
    }

    private static Stream<String> statements(List<Finding> findings) {
        return findings.stream().flatMap(finding -> finding.fix().stream()).distinct();
    }
}

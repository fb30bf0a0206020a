package io.ctsync.cli.check;

import io.ctsync.cli.support.Text;
import io.ctsync.common.config.ConverterCheck;
import io.ctsync.common.config.Spelling;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.config.Config;

/**
 * Something that stops replication, or may.
 *
 * @param subject a table, a schema or a config key
 * @param fix statements for the script; none where a person must decide
 */
public record Finding(Severity severity, String subject, String message, List<String> fix) {
    public enum Severity {
        PROBLEM,
        WARNING
    }

    public Finding {
        if (!fix.stream().allMatch(Finding::isScriptable)) {
            message += " A name has a control character or $(, so the script leaves this out.";
            fix = List.of();
        }
    }

    /** sqlcmd takes a line for a command and $( for a variable, even inside a bracketed name. */
    static boolean isScriptable(String text) {
        return Text.printable(text).equals(text) && !text.contains("$(");
    }

    static Finding problem(Object subject, String message, List<String> fix) {
        return new Finding(Severity.PROBLEM, subject.toString(), message, fix);
    }

    static Finding warning(Object subject, String message, List<String> fix) {
        return new Finding(Severity.WARNING, subject.toString(), message, fix);
    }

    /** The keys that the connector ignores, and a converter that only some workers can use. */
    static List<Finding> remarks(Spelling spelling, Map<String, String> properties) {
        return Stream.of(spelling.remarks(properties.keySet()), ConverterCheck.problemsOnOldWorkers(properties))
                .flatMap(remarks -> remarks.entrySet().stream())
                .map(remark -> warning(remark.getKey(), remark.getValue(), List.of()))
                .toList();
    }

    /** What a connector's validation says, by config key. */
    static List<Finding> of(Config validation) {
        return validation.configValues().stream()
                .flatMap(value ->
                        value.errorMessages().stream().map(message -> problem(value.name(), message, List.of())))
                .sorted(Comparator.comparing(Finding::subject))
                .toList();
    }
}

package io.ctsync.cli.input;

import io.ctsync.cli.support.Failure;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigTransformer;
import org.apache.kafka.common.config.provider.FileConfigProvider;

/** Fills in ${env:NAME} and ${file:PATH:KEY} as a worker would on this machine. */
final class Secrets {
    /** Only the worker uses these, and their secrets may exist only there. */
    private static final Pattern WORKERS_OWN =
            Pattern.compile("((key|value|header)\\.converter|producer|consumer|admin|transforms|predicates)\\..*");

    private Secrets() {}

    static String resolve(Path file, String key, String value) {
        if (WORKERS_OWN.matcher(key).matches()) {
            return value;
        }
        return ConfigTransformer.DEFAULT_PATTERN
                .matcher(value)
                .replaceAll(reference -> Matcher.quoteReplacement(lookUp(file + ": " + key + " needs ", reference)));
    }

    private static String lookUp(String subject, MatchResult reference) {
        String path = Objects.toString(reference.group(3), "");
        String name = reference.group(4);
        return switch (reference.group(1)) {
            case "env" ->
                Optional.ofNullable(System.getenv(name))
                        .orElseThrow(
                                () -> Failure.badInput(subject + "the environment variable " + name + ". Set it."));
            case "file" -> fromFile(subject, path, name);
            default ->
                throw Failure.badInput(subject + "the config provider '" + reference.group(1)
                        + "', which only a worker has. In a copy of the file, use ${env:NAME} or ${file:PATH:KEY}.");
        };
    }

    private static String fromFile(String subject, String path, String name) {
        try (FileConfigProvider provider = new FileConfigProvider()) {
            provider.configure(Map.of());
            return Optional.ofNullable(provider.get(path, Set.of(name)).data().get(name))
                    .orElseThrow(() -> Failure.badInput(subject + "the property " + name + " of the file '" + path
                            + "'. Add it, and write the reference as ${file:PATH:KEY}."));
        } catch (ConfigException | IllegalArgumentException e) {
            throw Failure.badInput(subject + "the file " + path + ", which can't be read here as UTF-8 properties.");
        }
    }
}

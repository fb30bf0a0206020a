package io.ctsync.e2e;

import java.util.concurrent.Callable;
import picocli.CommandLine;

/** Runs a script's Java half. The script itself answers --help, so that help needs no build. */
public final class Command {
    private static volatile boolean signalled;

    private Command() {}

    /** Exits with the command's status, 1 after a failure, or 2 after bad arguments. */
    public static void run(String script, Callable<Integer> command, String[] arguments) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> signalled = true));
        CommandLine commandLine = new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((problem, given) -> {
                    System.err.println(withoutUrls(problem) + "\nSee " + script + " --help.");
                    return 2;
                })
                .setExecutionExceptionHandler((failure, line, parsed) -> {
                    // After Ctrl-C, whatever was under way fails because the servers are gone.
                    if (!signalled) {
                        System.err.println(
                                "FAILED: " + (failure.getMessage() == null ? failure : failure.getMessage()));
                    }
                    return 1;
                });
        System.exit(commandLine.execute(arguments));
    }

    /** Picocli quotes the argument that it rejects, and a URL may hold a password. */
    private static String withoutUrls(Exception problem) {
        return String.valueOf(problem.getMessage()).replaceFirst("(?is)(jdbc:|\\w+://|password=).*", "...'");
    }
}

package io.ctsync.source.config;

import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.connect.errors.ConnectException;

/** A T-SQL condition from the config. It is checked to stay inside the parentheses that it is put in. */
public record RowFilter(String condition) {
    private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\"]*+\"|\\[(?:[^]]++|]])*+]");
    private static final Pattern FORBIDDEN = Pattern.compile("[;?'\"\\[]|--|/\\*");

    public RowFilter {
        problem(condition).ifPresent(problem -> {
            throw new ConnectException(problem);
        });
    }

    public static Optional<String> problem(String condition) {
        String bare = QUOTED.matcher(condition).replaceAll(" ");
        int depth = 0;
        for (int i = 0; i < bare.length() && depth >= 0; i++) {
            depth += bare.charAt(i) == '(' ? 1 : bare.charAt(i) == ')' ? -1 : 0;
        }
        return depth == 0 && !FORBIDDEN.matcher(bare).find()
                ? Optional.empty()
                : Optional.of(
                        "A row filter must be one condition, such as region = 'N': close its quotes and parentheses, and leave out semicolons, comments and parameters.");
    }

    public String sql() {
        return "(" + condition + ")";
    }
}

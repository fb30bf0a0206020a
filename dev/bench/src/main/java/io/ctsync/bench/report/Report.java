package io.ctsync.bench.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Prints each figure as it comes, and keeps the ratios for the chart. */
public final class Report {
    /** Our speed over a peer's. */
    public record Ratio(
            String section,
            String peer,
            double value,
            @Nullable Target target) {}

    private final Consumer<String> out;
    private final boolean emulated;
    private final List<Ratio> ratios = new ArrayList<>();
    private String section = "";

    public Report(Consumer<String> out, boolean emulated) {
        this.out = out;
        this.emulated = emulated;
    }

    public void section(String title) {
        section = title;
        out.accept("\n" + title);
    }

    /** For figures whose timed part talks to SQL Server. */
    public void sqlServerSection(String title) {
        section(title + (emulated ? " [emulator, not SQL Server]" : " [SQL Server]"));
    }

    public void rate(String name, double perSecond) {
        out.accept(rateLine(name, perSecond));
    }

    public void peer(String name, double perSecond, double oursPerSecond, @Nullable Target target) {
        double ratio = oursPerSecond / perSecond;
        ratios.add(new Ratio(section, name, ratio, target));
        out.accept(rateLine(name, perSecond)
                + String.format(Locale.ROOT, "  ratio %6.2fx", ratio)
                + verdict(target, ratio, "x"));
    }

    public void figure(String name, double value, String unit, @Nullable Target target) {
        out.accept(String.format(Locale.ROOT, "  %-46s %,11.1f%s", name, value, unit) + verdict(target, value, unit));
    }

    public List<Ratio> ratios() {
        return List.copyOf(ratios);
    }

    private static String rateLine(String name, double perSecond) {
        return String.format(Locale.ROOT, "  %-46s %,11.0f/s", name, perSecond);
    }

    private static String verdict(@Nullable Target target, double value, String unit) {
        return target == null ? "" : "  " + target.verdict(value, unit);
    }
}

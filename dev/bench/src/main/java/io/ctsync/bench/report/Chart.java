package io.ctsync.bench.report;

import io.ctsync.bench.report.Report.Ratio;
import java.util.List;
import java.util.Locale;

/** Draws the ratios as bars, each with a mark at its target. */
public final class Chart {
    private static final int WIDTH = 860;
    private static final int BARS_LEFT = 340;
    private static final int LONGEST_BAR = 450;
    private static final int LINE = 22;

    private final StringBuilder body = new StringBuilder();
    private int y = LINE;

    private Chart() {}

    public static String draw(String setting, List<Ratio> ratios) {
        double largest = ratios.stream()
                .mapToDouble(ratio -> Math.max(
                        ratio.value(),
                        ratio.target() == null ? 1 : ratio.target().bound()))
                .max()
                .orElseThrow(() -> new IllegalArgumentException("--chart needs a measure that has a peer"));
        Chart chart = new Chart();
        chart.heading("ctsync's speed as a multiple of each peer's; a black mark is a target");
        chart.text(12, "normal", setting);
        String section = "";
        for (Ratio ratio : ratios) {
            chart.y += LINE;
            if (!ratio.section().equals(section)) {
                section = ratio.section();
                chart.y += LINE / 2;
                chart.heading(section);
            }
            chart.bar(ratio, LONGEST_BAR / largest);
        }
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
                <rect width="100%%" height="100%%" fill="white"/>
                %s</svg>
                """, WIDTH, chart.y + LINE, chart.body);
    }

    private void heading(String text) {
        text(12, "bold", text);
        y += LINE;
    }

    private void bar(Ratio ratio, double unit) {
        text(24, "normal", ratio.peer());
        double end = ratio.value() * unit;
        rectangle(BARS_LEFT, end, 14, "#4c8cc4");
        if (ratio.target() != null) {
            double mark = ratio.target().bound() * unit;
            rectangle(BARS_LEFT + mark - 1, 2, 20, "black");
            end = Math.max(end, mark);
        }
        text(BARS_LEFT + end + 8, "normal", String.format(Locale.ROOT, "%.2f×", ratio.value()));
    }

    private void rectangle(double x, double width, int height, String colour) {
        body.append(String.format(
                Locale.ROOT,
                "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n",
                x,
                y - 5 - height / 2,
                width,
                height,
                colour));
    }

    private void text(double x, String weight, String text) {
        body.append(String.format(
                Locale.ROOT,
                "<text x=\"%.1f\" y=\"%d\" font-weight=\"%s\">%s</text>\n",
                x,
                y,
                weight,
                text.replace("&", "&amp;").replace("<", "&lt;")));
    }
}

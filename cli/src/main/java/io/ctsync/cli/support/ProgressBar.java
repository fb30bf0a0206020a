package io.ctsync.cli.support;

import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;

/** One line that is drawn over and over. */
public final class ProgressBar {
    private static final int WIDTH = 30;

    private final @Nullable PrintWriter terminal;
    private String label = "";
    private long total;
    private long done;
    private long percent;
    private int drawn;

    /** @param terminal null to draw nothing */
    public ProgressBar(@Nullable PrintWriter terminal) {
        this.terminal = terminal;
    }

    public boolean isShown() {
        return terminal != null;
    }

    public void start(String what, long steps) {
        label = Text.printable(what);
        total = Math.max(1, steps);
        done = 0;
        percent = -1;
        update();
    }

    public void step() {
        done++;
        update();
    }

    public void clear() {
        draw("");
        draw("");
    }

    private void update() {
        long now = Math.min(100, done * 100 / total);
        if (now != percent) {
            percent = now;
            int filled = (int) (now * WIDTH / 100);
            draw("[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + now + "% " + label);
        }
    }

    private void draw(String line) {
        if (terminal != null) {
            terminal.print("\r" + line + " ".repeat(Math.max(0, drawn - line.length())));
            terminal.flush();
            drawn = line.length();
        }
    }
}

package io.ctsync.cli.support;

import java.util.List;

/** A command's result. Its record components are its JSON. */
public interface Report {
    int FORMAT = 1;

    List<String> lines();

    Exit exit();
}

package io.ctsync.bench.measure;

import io.ctsync.bench.report.Report;
import io.ctsync.bench.rig.Lab;

/** One part of the benchmark. It throws if a contender's result is wrong. */
public interface Measure {
    void run(Lab lab, Report report) throws Exception;
}

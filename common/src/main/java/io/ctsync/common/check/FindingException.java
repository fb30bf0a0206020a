package io.ctsync.common.check;

import org.apache.kafka.connect.errors.ConnectException;

/** A finding that comes to light in the midst of other work. A task fails with it, and a check reports it. */
public final class FindingException extends ConnectException {
    private static final long serialVersionUID = 1L;

    private final transient Finding finding;

    public FindingException(Finding finding) {
        super(finding.text());
        this.finding = finding;
    }

    public Finding finding() {
        return finding;
    }
}

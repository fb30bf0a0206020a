package io.ctsync.sink.recovery;

import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.sink.state.Hold;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;

/** Remembers what a connection is working on, so that a failure holds that and nothing else. */
public final class Attempts {
    private final Holds holds;
    private Set<Hold.Subject> subjects = Set.of();

    public Attempts(Holds holds) {
        this.holds = holds;
    }

    /** Empty if the subject is held. */
    public <T> Optional<T> get(Hold.Subject subject, SqlSession.Task<T> work) throws SQLException {
        if (holds.blocks(subject)) {
            return Optional.empty();
        }
        subjects = Set.of(subject);
        T result = work.run();
        subjects = Set.of();
        return Optional.of(result);
    }

    public void run(Hold.Subject subject, SqlSession.Work work) throws SQLException {
        if (!holds.blocks(subject)) {
            runForAll(Set.of(subject), work);
        }
    }

    public void runForAll(Set<Hold.Subject> all, SqlSession.Work work) throws SQLException {
        subjects = all;
        work.run();
        subjects = Set.of();
    }

    /** What the work that has just failed was for. It is empty if that concerned the whole task. */
    public Set<Hold.Subject> suspects() {
        return subjects;
    }
}

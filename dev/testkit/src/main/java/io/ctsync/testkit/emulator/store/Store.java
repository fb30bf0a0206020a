package io.ctsync.testkit.emulator.store;

import java.util.UUID;
import org.h2.engine.ConnectionInfo;
import org.h2.engine.Engine;
import org.h2.engine.SessionLocal;

/** The in-memory H2 database that holds the rows of all emulated databases. */
public final class Store implements AutoCloseable {
    // Statements name their callbacks and row sets by number, so a cached plan is of no use.
    private final String url = "jdbc:h2:mem:" + UUID.randomUUID()
            + ";QUERY_CACHE_SIZE=0;ANALYZE_AUTO=0;TRACE_LEVEL_FILE=0;DB_CLOSE_ON_EXIT=FALSE";
    private final SessionLocal definitions = open();
    private final StoreSession uncommitted;
    private long tableCount;

    public Store() {
        definitions.getDatabase().setCompareMode(new TaggedCompareMode());
        define("CREATE ALIAS PURE DETERMINISTIC FOR '" + Callbacks.class.getName() + ".call'");
        define("CREATE ALIAS IMPURE FOR '" + Callbacks.class.getName() + ".call'");
        define("CREATE TABLE ANCHOR(C INT)");
        uncommitted = StoreSession.readingUncommitted(open());
    }

    public StoreSession connect() {
        return new StoreSession(open());
    }

    /** A connection that sees the writes of all open transactions. It is only for reading. */
    public StoreSession uncommitted() {
        return uncommitted;
    }

    public String newTableName() {
        return "P" + ++tableCount;
    }

    /** Runs DDL on a connection of its own, because H2 commits the open transaction before any DDL. */
    public void define(String sql) {
        definitions.prepareLocal(sql).executeUpdate(null);
    }

    private SessionLocal open() {
        return Engine.createSession(new ConnectionInfo(url, null, "sa", ""));
    }

    @Override
    public void close() {
        uncommitted.close();
        definitions.close();
    }
}

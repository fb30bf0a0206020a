package io.ctsync.testkit.emulator.catalog;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** One transaction's locks, all held until it ends. A conflict throws {@link Interruption.Blocked}. */
public final class Locks {
    /** A set of things that can be locked, such as the keys of one index. */
    public record Space(Resource resource, int owner, int index) {
        /** Keyed by object id: exclusive is Sch-M, and shared is a writer's intent lock. */
        public static final Space TABLES = new Space(Resource.TABLE, 0, 0);
        /** Keyed by database id. Its schemas aren't versioned, so others wait while they are being changed. */
        public static final Space SCHEMAS = new Space(Resource.NAME, 0, 0);

        /** Keyed by the folded names of a schema's objects. */
        public static Space names(Database database, int schemaId) {
            return new Space(Resource.NAME, database.id(), schemaId);
        }
    }

    public enum Resource {
        TABLE,
        NAME,
        KEY,
        /** A parent key that a child row relies on. */
        REFERENCE,
        APPLICATION
    }

    private final Server server;
    private final Map<Space, Set<Object>> exclusive = new HashMap<>();
    private final Map<Space, Set<Object>> shared = new HashMap<>();

    Locks(Server server) {
        this.server = server;
    }

    /** A shared lock that is given up at once. */
    public void pass(Space space, Object key) {
        requireFree(space, key, false);
    }

    public void share(Space space, Object key) {
        requireFree(space, key, false);
        shared.computeIfAbsent(space, unused -> new HashSet<>()).add(key);
    }

    public void take(Space space, Object key) {
        requireFree(space, key, true);
        exclusive.computeIfAbsent(space, unused -> new HashSet<>()).add(key);
    }

    private void requireFree(Space space, Object key, boolean ofSharers) {
        for (Client client : server.clients().values()) {
            Locks other = client.transaction().locks();
            if (other != this
                    && (holds(other.exclusive, space, key) || (ofSharers && holds(other.shared, space, key)))) {
                throw new Interruption.Blocked(client);
            }
        }
    }

    private static boolean holds(Map<Space, Set<Object>> locks, Space space, Object key) {
        return !locks.isEmpty() && locks.getOrDefault(space, Set.of()).contains(key);
    }

    void release() {
        exclusive.clear();
        shared.clear();
    }
}

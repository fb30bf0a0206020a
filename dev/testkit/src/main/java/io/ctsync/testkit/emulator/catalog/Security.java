package io.ctsync.testkit.emulator.catalog;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A database's users, role members and permissions. Principals' names are compared without regard to case. */
public final class Security {
    public static final Map<String, Set<String>> ROLES = Map.of(
            "public", Set.of(),
            "db_owner", Set.of("CONTROL"),
            "db_datareader", Set.of("SELECT"),
            "db_datawriter", Set.of("INSERT", "UPDATE", "DELETE"),
            "db_ddladmin", Set.of("ALTER", "REFERENCES", "CREATE TABLE", "CREATE SCHEMA"));

    /** The database itself, a schema, an object or a column; 0 stands for the parts that don't apply. */
    public record Securable(int schemaId, int objectId, int columnId) {
        public static final Securable DATABASE = new Securable(0, 0, 0);

        public static Securable schema(int schemaId) {
            return new Securable(schemaId, 0, 0);
        }

        public static Securable of(Table table) {
            return new Securable(table.schemaId(), table.id(), 0);
        }

        public static Securable of(Table table, Column column) {
            return new Securable(table.schemaId(), table.id(), column.id());
        }

        boolean contains(Securable inner) {
            return (schemaId == 0 || schemaId == inner.schemaId)
                    && (objectId == 0 || objectId == inner.objectId)
                    && (columnId == 0 || columnId == inner.columnId);
        }
    }

    /** The grantee is in lower case. */
    public record Permission(String grantee, String name, Securable on) {}

    public record Membership(String role, String user) {}

    private final Map<String, String> usersByLogin = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<Membership, Boolean> memberships = new HashMap<>();
    private final Map<Permission, Boolean> permissions = new HashMap<>();

    public Map<String, String> usersByLogin() {
        return usersByLogin;
    }

    public Map<Membership, Boolean> memberships() {
        return memberships;
    }

    /** True for GRANT and false for DENY. */
    public Map<Permission, Boolean> permissions() {
        return permissions;
    }
}

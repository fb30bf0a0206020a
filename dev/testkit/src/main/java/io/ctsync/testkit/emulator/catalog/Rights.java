package io.ctsync.testkit.emulator.catalog;

import io.ctsync.testkit.emulator.api.SqlError;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one login may do in one database, as of now. */
public final class Rights {
    private static final Set<String> CHAINED = Set.of("SELECT", "INSERT", "UPDATE", "DELETE", "EXECUTE");

    private final Database database;
    private final @Nullable Procedure running;
    private final boolean administrator;
    private final @Nullable String user;
    private final Set<String> roles = new HashSet<>(Set.of("public"));
    private final List<Security.Permission> granted = new ArrayList<>();
    private final List<Security.Permission> denied = new ArrayList<>();

    /** The procedure is the one whose own statement is running, if any. */
    public Rights(String login, Database database, @Nullable Procedure running) {
        this.running = running;
        this.database = database;
        Security security = database.security();
        administrator = login.equalsIgnoreCase(Server.ADMINISTRATOR);
        String mapped = security.usersByLogin().get(login);
        user = administrator ? "dbo" : mapped == null && database.isSystem() ? "guest" : mapped;
        // Server permissions are kept in master, under the login's name.
        String grantee = (mapped == null ? login : mapped).toLowerCase(Locale.ROOT);
        security.memberships().keySet().stream()
                .filter(member -> member.user().equals(grantee))
                .forEach(member -> roles.add(member.role()));
        Security.ROLES.forEach((role, names) -> {
            if (roles.contains(role)) {
                names.forEach(name -> granted.add(new Security.Permission(role, name, Security.Securable.DATABASE)));
            }
        });
        security.permissions().forEach((permission, allowed) -> {
            if (permission.grantee().equals(grantee) || roles.contains(permission.grantee())) {
                (allowed ? granted : denied).add(permission);
            }
        });
    }

    /** Null if the login cannot enter the database. */
    public @Nullable String user() {
        return user;
    }

    public boolean isAdministrator() {
        return administrator;
    }

    public boolean isMember(String role) {
        return roles.contains(role) || (administrator && role.equals("db_owner"));
    }

    public boolean has(String permission, Security.Securable on) {
        return administrator || (user != null && covers(granted, permission, on) && !covers(denied, permission, on));
    }

    public boolean has(String permission, Table table) {
        return table.isTemporary() || has(permission, Security.Securable.of(table));
    }

    public boolean has(String permission, Table table, Column column) {
        return table.isTemporary() || has(permission, Security.Securable.of(table, column));
    }

    private static boolean covers(List<Security.Permission> permissions, String name, Security.Securable on) {
        for (Security.Permission permission : permissions) {
            boolean implies = permission.name().equals(name)
                    || permission.name().equals("CONTROL")
                    || (permission.name().equals("ALTER") && name.startsWith("CREATE"));
            if (implies && permission.on().contains(on)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the catalog shows the table: any permission on it or on one of its columns will do. */
    public boolean sees(Table table) {
        Security.Securable on = Security.Securable.of(table);
        if (administrator || table.isTemporary()) {
            return true;
        }
        return !covers(denied, "VIEW DEFINITION", on)
                && granted.stream()
                        .filter(permission ->
                                !permission.name().matches("CONNECT|EXECUTE|UNMASK|CREATE .*|VIEW .* STATE"))
                        .anyMatch(permission -> has(permission.name(), on)
                                || (permission.on().objectId() == table.id()
                                        && has(permission.name(), permission.on())));
    }

    public boolean sees(Procedure procedure) {
        return administrator
                || (!covers(denied, "VIEW DEFINITION", procedure.securable())
                        && Procedure.PERMISSIONS.stream().anyMatch(name -> has(name, procedure.securable())));
    }

    public boolean seesDefinition(Table table) {
        return has("VIEW DEFINITION", table) || has("ALTER", table);
    }

    /** Ownership chaining: nothing is checked, not even a DENY, where a procedure uses its own owner's objects. */
    private boolean isChained(String permission, int schemaId) {
        return running != null
                && running.database() == database
                && CHAINED.contains(permission)
                && database.owner(schemaId).equalsIgnoreCase(database.owner(running.schemaId()));
    }

    public void requireExecute(Procedure procedure) {
        if (!isChained("EXECUTE", procedure.schemaId()) && !has("EXECUTE", procedure.securable())) {
            throw new SqlError(
                    229,
                    14,
                    "The EXECUTE permission was denied on " + describe(procedure.name(), procedure.schemaId()));
        }
    }

    public void require(String permission, Table table) {
        if (!isChained(permission, table.schemaId()) && !has(permission, table)) {
            throw new SqlError(
                    229,
                    14,
                    "The " + permission + " permission was denied on " + describe(table.name(), table.schemaId()));
        }
    }

    /** Passes if any column is allowed, as COUNT(*) needs. */
    public void requireSomeColumn(String permission, Table table) {
        if (table.columns().stream().noneMatch(column -> has(permission, table, column))) {
            require(permission, table);
        }
    }

    public void require(String permission, Table table, Column column) {
        if (!isChained(permission, table.schemaId()) && !has(permission, table, column)) {
            requireSomeColumn(permission, table);
            throw new SqlError(
                    230,
                    14,
                    "The " + permission + " permission was denied on the column '" + column.name() + "' of "
                            + describe(table.name(), table.schemaId()));
        }
    }

    public void requireInDatabase(String permission) {
        if (!has(permission, Security.Securable.DATABASE)) {
            throw new SqlError(262, 14, permission + " permission denied in database '" + database.name() + "'.");
        }
    }

    private String describe(String object, int schemaId) {
        return "the object '" + object + "', database '" + database.name() + "', schema '"
                + database.schemaName(schemaId) + "'.";
    }
}

package io.ctsync.testkit.emulator.statement;

import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.catalog.Procedure;
import io.ctsync.testkit.emulator.catalog.Rights;
import io.ctsync.testkit.emulator.catalog.Security;
import io.ctsync.testkit.emulator.catalog.Table;
import io.ctsync.testkit.emulator.catalog.Transaction;
import io.ctsync.testkit.emulator.query.Context;
import io.ctsync.testkit.emulator.sql.Admin;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Runs the statements about logins, users, roles, permissions and encryption keys. */
final class SecurityStatements {
    private final Context context;
    private final Transaction transaction;
    private final Security security;
    private final Map<String, String> passwords;

    SecurityStatements(Context context) {
        this.context = context;
        transaction = context.transaction();
        security = context.database().security();
        passwords = context.server().passwords();
    }

    void run(Admin statement) {
        Rights rights = context.rights(context.database());
        boolean serverWide = statement instanceof Admin.CreateLogin || statement instanceof Admin.DropLogin;
        if (serverWide ? !rights.isAdministrator() : !rights.isMember("db_owner")) {
            throw new SqlError(15247, "User does not have permission to perform this action.");
        }
        if (statement instanceof Admin.CreateLogin create) {
            if (passwords.containsKey(create.name())) {
                throw new SqlError(15025, "The server principal '" + create.name() + "' already exists.");
            }
            transaction.put(passwords, create.name(), create.password());
        } else if (statement instanceof Admin.DropLogin drop) {
            transaction.put(passwords, login(drop.name()), null);
        } else if (statement instanceof Admin.CreateUser create) {
            if (loginOf(create.name()).isPresent() || security.usersByLogin().containsKey(create.login())) {
                throw new SqlError(
                        15023, "User, group, or role '" + create.name() + "' already exists in the current database.");
            }
            transaction.put(security.usersByLogin(), login(create.login()), create.name());
        } else if (statement instanceof Admin.DropUser drop) {
            if (!drop.ifExists() || loginOf(drop.name()).isPresent()) {
                dropUser(user(drop.name()));
            }
        } else if (statement instanceof Admin.AlterRole alter) {
            String role = alter.role().toLowerCase(Locale.ROOT);
            if (!Security.ROLES.containsKey(role)) {
                throw missing("role", alter.role());
            }
            transaction.put(
                    security.memberships(),
                    new Security.Membership(role, user(alter.member())),
                    alter.add() ? true : null);
        } else if (statement instanceof Admin.Permit permit) {
            permit(permit);
        } else if (statement instanceof Admin.CreateMasterKey create) {
            addKey(context.database().masterKeys(), create.name());
        } else if (statement instanceof Admin.CreateColumnKey create) {
            if (!context.database().masterKeys().containsKey(create.masterKey())) {
                throw missing("column master key", create.masterKey());
            }
            addKey(context.database().columnKeys(), create.name());
        }
    }

    private void addKey(Map<String, Boolean> keys, String name) {
        if (keys.containsKey(name)) {
            throw TableStatements.nameTaken(name);
        }
        transaction.put(keys, name, true);
    }

    private void dropUser(String user) {
        transaction.put(security.usersByLogin(), loginOf(user).orElseThrow(), null);
        security.memberships().keySet().stream()
                .filter(member -> member.user().equals(user))
                .toList()
                .forEach(member -> transaction.put(security.memberships(), member, null));
        security.permissions().keySet().stream()
                .filter(permission -> permission.grantee().equals(user))
                .toList()
                .forEach(permission -> transaction.put(security.permissions(), permission, null));
    }

    private void permit(Admin.Permit statement) {
        Boolean allowed =
                statement.verb().equals("REVOKE") ? null : statement.verb().equals("GRANT");
        for (String name : statement.permissions()) {
            boolean serverWide = name.equals("VIEW SERVER STATE");
            if (serverWide && context.database() != context.server().master()) {
                throw new SqlError(
                        4621,
                        "Permissions at the server scope can only be granted when the current database is master");
            }
            for (String grantee : statement.grantees()) {
                String principal = serverWide
                        ? login(grantee).toLowerCase(Locale.ROOT)
                        : grantee.equals("public") ? grantee : user(grantee);
                for (Security.Securable on : securables(statement, name)) {
                    transaction.put(security.permissions(), new Security.Permission(principal, name, on), allowed);
                }
            }
        }
    }

    private List<Security.Securable> securables(Admin.Permit statement, String permission) {
        if (statement.schema() != null) {
            return List.of(Security.Securable.schema(context.database().schema(statement.schema())));
        }
        if (statement.object() == null) {
            if (permission.equals("VIEW CHANGE TRACKING")) {
                throw new SqlError(
                        102, 15, "Incorrect syntax: VIEW CHANGE TRACKING is granted on a table or a schema.");
            }
            return List.of(Security.Securable.DATABASE);
        }
        Table table = context.findTable(statement.object());
        if (table == null) {
            Procedure procedure = context.findProcedure(statement.object());
            if (procedure == null) {
                throw missing("object", statement.object().name());
            }
            if (!Procedure.PERMISSIONS.contains(permission)
                    || !statement.columns().isEmpty()) {
                throw incompatible(permission);
            }
            return List.of(procedure.securable());
        }
        if (permission.equals("EXECUTE")) {
            throw incompatible(permission);
        }
        return statement.columns().isEmpty()
                ? List.of(Security.Securable.of(table))
                : statement.columns().stream()
                        .map(name -> Security.Securable.of(table, table.column(name)))
                        .toList();
    }

    private String login(String name) {
        if (!passwords.containsKey(name)) {
            throw missing("login", name);
        }
        return name;
    }

    private Optional<String> loginOf(String user) {
        return security.usersByLogin().entrySet().stream()
                .filter(entry -> entry.getValue().equalsIgnoreCase(user))
                .map(Map.Entry::getKey)
                .findAny();
    }

    private String user(String name) {
        if (loginOf(name).isEmpty()) {
            throw missing("user", name);
        }
        return name.toLowerCase(Locale.ROOT);
    }

    private static SqlError incompatible(String permission) {
        return new SqlError(4606, "Granted or revoked privilege " + permission + " is not compatible with object.");
    }

    static SqlError missing(String kind, String name) {
        return new SqlError(
                15151,
                "Cannot find the " + kind + " '" + name
                        + "', because it does not exist or you do not have permission.");
    }
}

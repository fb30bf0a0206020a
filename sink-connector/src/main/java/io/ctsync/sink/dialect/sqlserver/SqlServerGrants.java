package io.ctsync.sink.dialect.sqlserver;

import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.TableName;
import io.ctsync.common.sqlserver.Tsql;
import io.ctsync.sink.dialect.Grants;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The T-SQL about a SQL Server destination's permissions. */
final class SqlServerGrants implements Grants {
    private static final String WHO = "SELECT DB_NAME(), USER_NAME()";
    private static final String HAS = "SELECT HAS_PERMS_BY_NAME(?, ?, ?)";

    private static final List<String> WRITE = List.of("SELECT", "INSERT", "UPDATE", "DELETE");
    private static final List<String> ALTER = List.of("SELECT", "INSERT", "UPDATE", "DELETE", "ALTER");
    private static final List<String> CREATE = List.of("SELECT", "INSERT", "UPDATE", "DELETE", "ALTER", "REFERENCES");

    private final SqlSession session;
    private final List<String> who;

    SqlServerGrants(SqlSession session) throws SQLException {
        this.session = session;
        this.who = session.one(WHO, row -> List.of(row.getString(1), row.getString(2)));
    }

    @Override
    public Optional<String> tsqlDatabase() {
        return Optional.of(who.get(0));
    }

    @Override
    public boolean needsAlterForIdentities() {
        return true;
    }

    @Override
    public String user() {
        return who.get(1);
    }

    /** With ALTER on a schema of dbo's, the user could reach all that dbo owns through an ownership chain. */
    @Override
    public List<String> createSchema(String schema) throws SQLException {
        return !session.exists(SqlServerDdl.SCHEMA_EXISTS, List.of(schema))
                ? List.of("CREATE SCHEMA " + Tsql.quote(schema) + " AUTHORIZATION " + Tsql.quote(user()) + ";")
                : List.of();
    }

    @Override
    public List<String> toCreateIn(String schema, boolean withForeignKeys) throws SQLException {
        String database = Tsql.quote(who.get(0));
        String on = " ON SCHEMA::" + Tsql.quote(schema);
        List<String> statements = new ArrayList<>(grant(lacking(database, "DATABASE", List.of("CREATE TABLE")), ""));
        List<String> create = createSchema(schema);
        if (create.isEmpty()) {
            statements.addAll(grant(lacking(Tsql.quote(schema), "SCHEMA", withForeignKeys ? CREATE : ALTER), on));
        } else if (!lacking(database, "DATABASE", List.of("CREATE SCHEMA")).isEmpty()) {
            statements.addAll(create);
        }
        return statements;
    }

    @Override
    public List<String> toCreateAnything() {
        return Stream.of("db_ddladmin", "db_datareader", "db_datawriter")
                .map(role -> "ALTER ROLE " + role + " ADD MEMBER " + Tsql.quote(user()) + ";")
                .toList();
    }

    @Override
    public List<String> toWrite(TableName table, boolean alters) throws SQLException {
        return grant(lacking(Tsql.quote(table), "OBJECT", alters ? ALTER : WRITE), " ON " + Tsql.quote(table));
    }

    private List<String> lacking(String securable, String kind, List<String> permissions) throws SQLException {
        List<String> lacking = new ArrayList<>();
        for (String permission : permissions) {
            if (session.one(HAS, List.of(securable, kind, permission), row -> row.getInt(1) != 1)) {
                lacking.add(permission);
            }
        }
        return lacking;
    }

    private List<String> grant(List<String> permissions, String on) {
        return permissions.isEmpty()
                ? List.of()
                : List.of("GRANT " + String.join(", ", permissions) + on + " TO " + Tsql.quote(user()) + ";");
    }
}

package io.ctsync.testkit.emulator.tds;

import io.ctsync.testkit.emulator.api.Parameter;
import io.ctsync.testkit.emulator.api.Session;
import io.ctsync.testkit.emulator.api.SqlError;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Hands one client's requests to its session, and keeps its prepared statements. */
final class Requests {
    private static final System.Logger LOG = System.getLogger(Requests.class.getName());
    /** The driver releases handles in a SQL batch, though only this layer knows them. */
    private static final Pattern UNPREPARE = Pattern.compile("\\GEXEC sp_unprepare (\\d+);");

    private static final int MAX_PARAMETERS = 2100;

    private record Prepared(String sql, String declarations) {}

    private final Session session;
    private final Map<Integer, Prepared> prepared = new HashMap<>();
    private int lastHandle;

    Requests(Session session) {
        this.session = session;
    }

    static SqlError unsupported(String what) {
        return new SqlError(50000, "The emulator does not support " + what + ".");
    }

    void run(Message message, Response response) {
        if (message.withdrawn()) {
            response.failSilently();
        } else {
            reportingErrors(response, () -> dispatch(message, response));
        }
        response.finish();
    }

    private void dispatch(Message message, Response response) {
        WireReader in = message.body();
        switch (message.type()) {
            case Message.BATCH -> batch(skipHeaders(in).allChars(), response);
            case Message.RPC -> calls(ProcedureCall.parseAll(skipHeaders(in)), response);
            case Message.BULK_LOAD -> {
                BulkRows rows = new BulkRows(in);
                session.bulkLoad(rows.columns(), rows, response);
            }
            default -> throw unsupported("TDS messages of type " + message.type());
        }
    }

    private static WireReader skipHeaders(WireReader in) {
        return in.seek(in.i32());
    }

    private void batch(String sql, Response response) {
        Matcher unprepare = UNPREPARE.matcher(sql);
        int consumed = 0;
        while (unprepare.find()) {
            prepared.remove(Integer.valueOf(unprepare.group(1)));
            consumed = unprepare.end();
        }
        if (consumed < sql.length()) {
            session.batch(sql.substring(consumed), response);
        }
    }

    private void calls(List<ProcedureCall> calls, Response response) {
        for (ProcedureCall call : calls) {
            if (call.parameters().size() > MAX_PARAMETERS) {
                throw new SqlError(
                        8003,
                        "The incoming request has too many parameters. The server supports a maximum of 2100"
                                + " parameters. Reduce the number of parameters and resend the request.");
            }
        }
        for (ProcedureCall call : calls) {
            if (response.cancelled()) {
                return;
            }
            response.beginProcedure();
            if (!reportingErrors(response, () -> call(call, response))) {
                response.endProcedure(1, null);
            }
        }
    }

    private void call(ProcedureCall call, Response response) {
        String procedure = call.procedure().toLowerCase(Locale.ROOT).replaceFirst("^sys\\.", "");
        boolean prepares = procedure.equals("sp_prepare") || procedure.equals("sp_prepexec");
        if (call.outputParameters() > (prepares ? 1 : 0)) {
            throw unsupported("output parameters");
        }
        int returnCode = 0;
        @Nullable Integer handle = prepares ? Integer.valueOf(prepare(call)) : null;
        switch (procedure) {
            case "sp_executesql" -> execute(new Prepared(call.text(0), call.text(1)), call.from(2), response);
            case "sp_prepexec" -> execute(lookUp(lastHandle), call.from(3), response);
            case "sp_execute" -> execute(lookUp(call.handle()), call.from(1), response);
            case "sp_unprepare" -> prepared.remove(call.handle());
            case "sp_prepare" -> {}
            default -> returnCode = session.call(call.procedure(), call.parameters(), response);
        }
        response.endProcedure(returnCode, handle);
    }

    /** A handle that is passed in is replaced, as when the parameters' types have changed. */
    private int prepare(ProcedureCall call) {
        prepared.remove(call.handle());
        prepared.put(++lastHandle, new Prepared(call.text(2), call.text(1)));
        return lastHandle;
    }

    private Prepared lookUp(int handle) {
        Prepared statement = prepared.get(handle);
        if (statement == null) {
            throw new SqlError(8179, "Could not find prepared statement with handle " + handle + ".");
        }
        return statement;
    }

    private void execute(Prepared statement, List<Parameter> parameters, Response response) {
        session.execute(statement.sql(), statement.declarations(), parameters, response);
    }

    /** A bug in the emulator becomes an error too: a client without an answer would wait for ever. */
    private static boolean reportingErrors(Response response, Runnable work) {
        try {
            work.run();
            return true;
        } catch (SqlError error) {
            response.error(error);
        } catch (RuntimeException | Error fault) {
            LOG.log(System.Logger.Level.ERROR, "The emulator failed", fault);
            response.error(new SqlError(50000, "The emulator failed: " + fault));
        }
        return false;
    }
}

package io.ctsync.testkit.emulator.tds;

import io.ctsync.testkit.emulator.api.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One call of an RPC request. */
record ProcedureCall(String procedure, List<Parameter> parameters, int outputParameters) {
    private static final int BY_ID = 0xFFFF;
    private static final int NEXT_CALL = 0xFF;
    private static final int OUTPUT = 0x01;
    private static final Map<Integer, String> PROCEDURE_IDS =
            Map.of(10, "sp_executesql", 11, "sp_prepare", 12, "sp_execute", 13, "sp_prepexec", 15, "sp_unprepare");

    static List<ProcedureCall> parseAll(WireReader in) {
        List<ProcedureCall> calls = new ArrayList<>();
        while (in.remaining() > 0) {
            calls.add(parse(in));
            in.skip(Math.min(1, in.remaining()));
        }
        return calls;
    }

    private static ProcedureCall parse(WireReader in) {
        int nameLength = in.u16();
        String procedure = nameLength == BY_ID ? PROCEDURE_IDS.get(in.u16()) : in.chars(nameLength);
        if (procedure == null) {
            throw Requests.unsupported("server cursors");
        }
        in.skip(2); // option flags
        List<Parameter> parameters = new ArrayList<>();
        int outputs = 0;
        while (in.remaining() > 0 && in.peek() != NEXT_CALL) {
            String name = in.name();
            outputs += in.u8() & OUTPUT;
            ValueReader reader = ValueReader.readType(in);
            parameters.add(new Parameter(name, reader.type(), reader.readValue(in)));
        }
        return new ProcedureCall(procedure, parameters, outputs);
    }

    /** Empty where the argument is NULL or left out. */
    String text(int index) {
        return index < parameters.size() && parameters.get(index).value() instanceof String text ? text : "";
    }

    /** The first argument as a prepared statement's handle; zero for none. */
    int handle() {
        return parameters.get(0).value() instanceof Long handle ? handle.intValue() : 0;
    }

    List<Parameter> from(int index) {
        return parameters.subList(Math.min(index, parameters.size()), parameters.size());
    }
}

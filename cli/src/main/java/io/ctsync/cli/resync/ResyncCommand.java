package io.ctsync.cli.resync;

import io.ctsync.cli.connect.Resync;
import io.ctsync.cli.input.ConnectOptions;
import io.ctsync.cli.input.ConnectorFile;
import io.ctsync.cli.input.Subcommand;
import io.ctsync.cli.input.TableArguments;
import io.ctsync.cli.support.Exit;
import io.ctsync.cli.support.Report;
import io.ctsync.common.model.TableName;
import io.ctsync.source.inspect.InspectedTable;
import io.ctsync.source.inspect.SourceInspector;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** ctsync resync. */
@Command(
        name = "resync",
        header = "Copies a table again.",
        description = "Stops the source, marks the table's offset and resumes the source, even if a step fails. The"
                + " destination stays readable; rows that the copy doesn't deliver are deleted at its end.",
        footer = {
            "%nExample:",
            "  ctsync resync dbo.orders --source source.json --connect http://connect.example.com:8083"
        })
public final class ResyncCommand extends Subcommand {
    record Marked(String connector, List<String> tables) implements Report {
        @Override
        public List<String> lines() {
            return List.of(connector + " is running, and copies " + String.join(", ", tables)
                    + " again. Follow it with ctsync status --watch.");
        }

        @Override
        public Exit exit() {
            return Exit.OK;
        }
    }

    @Parameters(paramLabel = "TABLE", arity = "1..*", description = "The source's name for it, as schema.table.")
    private List<String> names = List.of();

    @Mixin
    private ConnectOptions connect = new ConnectOptions();

    @Override
    protected Exit run() {
        ConnectorFile file = sourceFile();
        Resync resync = new Resync(connect.required(), file.name(), err());
        try (SourceInspector source = file.openSource(null)) {
            List<TableName> tables = TableArguments.resolve(source, names).stream()
                    .map(InspectedTable::name)
                    .toList();
            resync.copyAgain(source.database(), tables);
            return show(new Marked(
                    file.name(), tables.stream().map(TableName::toString).toList()));
        }
    }
}

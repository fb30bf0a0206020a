package io.ctsync.e2e.pipeline;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Samples;
import io.ctsync.testkit.UncheckedSqlException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Random names, types, keys, DML and DDL, with crashes; even seeds use a publication. A failure replays with -Dseed=N. */
class RandomTablesTest {
    private static final List<String> STEMS =
            List.of("order", "No.", "a]b", "顧客", "x y", "it's", "\"q\"", "Größe", "1", "_");
    private static final Map<String, String> WIDER = Map.of(
            "tinyint",
            "int",
            "smallint",
            "bigint",
            "int",
            "decimal(19,2)",
            "real",
            "float",
            "char(5)",
            "char(9)",
            "varchar(20)",
            "nvarchar(30)",
            "numeric(10,2)",
            "numeric(20,6)",
            "date",
            "datetime2(3)",
            "time(0)",
            "time(4)",
            "varbinary(4)",
            "varbinary(max)");

    private record Col(String name, Samples.Type type) {}

    private record Table(String name, List<Col> key, List<Col> others) {}

    private Random random;
    private Pipeline p;
    private int names;

    static Stream<Arguments> runs() {
        Long seed = Long.getLong("seed");
        return (seed == null ? LongStream.rangeClosed(1, Long.getLong("seeds", 4)) : LongStream.of(seed))
                .boxed()
                .flatMap(each -> Stream.of(Destination.values()).map(destination -> Arguments.of(each, destination)));
    }

    @ParameterizedTest(name = "seed {0} into {1}")
    @MethodSource("runs")
    void theDestinationEndsEqual(long seed, Destination destination) {
        random = new Random(seed);
        try (Pipeline pipeline = new Pipeline(destination)) {
            p = pipeline;
            List<Table> tables = Stream.generate(this::createTable).limit(3).toList();
            p.sink.with("postgres.inexact.handling.mode", "text");
            if (seed % 2 == 0) {
                p.published().source.with("verification.interval.ms", 200);
                p.sink.with("window.buffer.bytes", 1 + random.nextInt(20_000));
            }
            p.source
                    .with("incremental.snapshot.chunk.size", 1 + random.nextInt(5))
                    .with("max.batch.size", 1 + random.nextInt(20))
                    .start();
            for (int step = 0; step < 70; step++) {
                step(pick(tables));
            }
            p.mirror();
            assertThat(p.rows("SELECT status, table_name, detail FROM ctsync.ctsync_log"))
                    .isNotEmpty()
                    .noneMatch(entry -> entry.startsWith("MISMATCH"));
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("Replay with -Dseed=" + seed, e);
        }
    }

    private void step(Table table) {
        String name = quote(table.name());
        String oneKey = " WHERE " + quote(table.key().get(0).name()) + " = "
                + value(table.key().get(0));
        switch (random.nextInt(14)) {
            case 0, 1, 2 -> insert(table);
            case 3, 4 -> assign(name, pick(table.others()), random.nextBoolean() ? oneKey : "");
            case 5 -> assign(name, pick(table.key()), oneKey);
            case 6 -> p.from.execute("DELETE " + name + oneKey);
            case 7, 8 -> alter(table);
            case 9 -> p.source.commit();
            case 10 -> {
                p.source.close();
                p.sink.close();
                p.source.start();
            }
            case 11, 12 -> p.source.poll();
            default -> {
                List<TopicPartition> some = new ArrayList<>(p.topics.partitions());
                Collections.shuffle(some, random);
                p.sink.drain(some.subList(0, (some.size() + 1) / 2));
            }
        }
    }

    private Table createTable() {
        List<Samples.Type> keyTypes =
                Samples.common().stream().filter(Samples.Type::canBeKey).toList();
        Table table = new Table(
                newName(),
                Stream.generate(() -> new Col(newName(), pick(keyTypes)))
                        .limit(1 + random.nextInt(3))
                        .collect(Collectors.toList()),
                Stream.generate(() -> new Col(newName(), pick(Samples.common())))
                        .limit(2 + random.nextInt(5))
                        .collect(Collectors.toList()));
        List<String> columns = Stream.concat(
                        table.key().stream().map(column -> define(column) + " NOT NULL"),
                        table.others().stream().map(this::define))
                .collect(Collectors.toList());
        Collections.shuffle(columns, random);
        p.track(
                table.name(),
                String.join(", ", columns) + ", PRIMARY KEY ("
                        + table.key().stream()
                                .map(column -> quote(column.name()) + (random.nextBoolean() ? " DESC" : ""))
                                .collect(joining(", "))
                        + ")");
        for (int row = 0; row < 6; row++) {
            insert(table);
        }
        return table;
    }

    private void alter(Table table) {
        String alter = "ALTER TABLE " + quote(table.name());
        int kind = random.nextInt(5);
        List<Col> columns = kind == 0 ? table.key() : table.others();
        int index = random.nextInt(columns.size());
        Col column = columns.get(index);
        if (kind == 0) {
            // A key field's name is kept in the offset, so there must be one.
            p.source.catchUp(table.name());
            p.source.commit();
        }
        if (kind <= 1) {
            columns.set(index, new Col(newName(), column.type()));
            p.from.execute("EXEC sp_rename " + literal("dbo." + quote(table.name()) + "." + quote(column.name())) + ", "
                    + literal(columns.get(index).name()) + ", 'COLUMN'");
        } else if (kind == 2 && columns.size() > 1) {
            p.from.execute(alter + " DROP COLUMN " + quote(columns.remove(index).name()));
        } else if (kind == 3 && WIDER.containsKey(column.type().declaration())) {
            columns.set(
                    index,
                    new Col(
                            column.name(),
                            new Samples.Type(
                                    WIDER.get(column.type().declaration()),
                                    false,
                                    column.type().values())));
            p.from.execute(alter + " ALTER COLUMN " + define(columns.get(index)));
        } else {
            Col added = new Col(newName(), pick(Samples.EVERYDAY));
            columns.add(added);
            p.from.execute(
                    alter + " ADD " + define(added) + " CONSTRAINT filler DEFAULT " + value(added)
                            + (random.nextBoolean() ? " WITH VALUES" : ""),
                    alter + " DROP CONSTRAINT filler");
        }
    }

    private void insert(Table table) {
        List<Col> columns = Stream.concat(
                        table.key().stream(), table.others().stream().filter(column -> random.nextInt(5) > 0))
                .toList();
        unlessDuplicate("INSERT " + quote(table.name()) + " ("
                + columns.stream().map(column -> quote(column.name())).collect(joining(", ")) + ") VALUES ("
                + columns.stream().map(this::value).collect(joining(", ")) + ")");
    }

    private void assign(String table, Col column, String where) {
        unlessDuplicate("UPDATE " + table + " SET " + quote(column.name()) + " = " + value(column) + where);
    }

    private void unlessDuplicate(String statement) {
        try {
            p.from.execute(statement);
        } catch (UncheckedSqlException e) {
            assertThat(((SQLException) e.getCause()).getErrorCode())
                    .as("%s: %s", statement, e)
                    .isEqualTo(2627);
        }
    }

    private String value(Col column) {
        String value = column.type().cast(pick(column.type().values()));
        // Another spelling of the same key.
        return column.type().declaration().matches("n?(var)?char\\(\\d\\d?\\)") && random.nextBoolean()
                ? "UPPER(" + value + ")"
                : value;
    }

    private String define(Col column) {
        return quote(column.name()) + " " + column.type().declaration();
    }

    private String newName() {
        return pick(STEMS) + ++names + pick(STEMS);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String quote(String name) {
        return Destination.SQLSERVER.quote(name);
    }

    private static String literal(String text) {
        return "N'" + text.replace("'", "''") + "'";
    }
}

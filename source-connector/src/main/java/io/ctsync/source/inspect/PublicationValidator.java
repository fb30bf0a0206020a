package io.ctsync.source.inspect;

import io.ctsync.common.config.Problems;
import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.TableName;
import io.ctsync.source.catalog.CatalogTable;
import io.ctsync.source.catalog.ConstraintCatalog;
import io.ctsync.source.config.Publications;
import io.ctsync.source.config.SourceConfig;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The part of validation that concerns the publication layout. */
final class PublicationValidator {
    private PublicationValidator() {}

    /** Checks what can be told without a connection. */
    static void checkConfig(Problems problems, SourceConfig config, Map<String, String> properties) {
        Set<String> names = config.selection().publications().patterns().keySet();
        if (names.isEmpty()) {
            if (!config.getList(SourceConfig.PUBLICATIONS).isEmpty()) {
                problems.add(
                        SourceConfig.PUBLICATIONS, "Publications need " + SourceConfig.TOPIC_LAYOUT + "=publication.");
            }
            return;
        }
        String tasks = properties.getOrDefault("tasks.max", "1").strip();
        if (tasks.matches("\\d{1,9}") && Integer.parseInt(tasks) < names.size()) {
            problems.add("tasks.max", "Each publication needs a task of its own. Set it to " + names.size() + ".");
        }
        if (properties.getOrDefault("topic.creation.default.cleanup.policy", "").contains("compact")) {
            problems.add(
                    "topic.creation.default.cleanup.policy",
                    "A publication's topic must keep every record. Use 'delete'.");
        }
        for (String converter : List.of("key.converter", "value.converter")) {
            boolean perRecordType = properties.entrySet().stream()
                    .anyMatch(option -> option.getKey().startsWith(converter + ".")
                            && String.valueOf(option.getValue()).matches(".*Record(Name|Id)Strategy\\s*"));
            if (properties.getOrDefault(converter, "").contains("AvroConverter") && !perRecordType) {
                problems.add(
                        converter,
                        "A publication's topic has several record types, which a registry rejects under one subject. Set the converter's subject name strategy to TopicRecordNameStrategy.");
            }
        }
    }

    static void checkTables(Problems problems, Publications publications, List<CatalogTable> tables, SqlSession session)
            throws SQLException {
        Map<Integer, TableName> names = new HashMap<>();
        for (CatalogTable table : tables) {
            names.put(table.objectId(), table.name());
            List<String> matching = publications.matching(table.name());
            if (matching.size() > 1) {
                problems.add(
                        SourceConfig.tablesKey(matching.get(1)),
                        "The table " + table.name() + " is in the publications " + matching
                                + ". Narrow the patterns so that it is in one.");
            }
        }
        if (publications.patterns().keySet().equals(Set.of(Publications.DEFAULT)) && !tables.isEmpty()) {
            return;
        }
        for (String publication : publications.patterns().keySet()) {
            if (tables.stream()
                    .noneMatch(table -> publications.matching(table.name()).contains(publication))) {
                problems.add(
                        SourceConfig.tablesKey(publication),
                        "The publication " + publication + " has no tracked table. Give it patterns for schema.table.");
            }
        }
        for (ConstraintCatalog.ForeignKey key : publications.patterns().size() > 1
                ? ConstraintCatalog.foreignKeys(session)
                : List.<ConstraintCatalog.ForeignKey>of()) {
            TableName child = names.get(key.child());
            TableName parent = names.get(key.parent());
            if (child != null && parent != null && !publications.of(child).equals(publications.of(parent))) {
                problems.add(
                        SourceConfig.PUBLICATIONS,
                        "The foreign key " + key.name() + " leads from " + child + " in the publication "
                                + publications.of(child).orElseThrow() + " to " + parent + " in "
                                + publications.of(parent).orElseThrow()
                                + ", and publications are applied apart. Put both tables in one.");
            }
        }
    }
}

package io.ctsync.common.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.ctsync.common.Digest;
import java.util.List;

/** A table's secondary unique indexes and foreign keys. Columns are given by id, and nothing in it is SQL. */
public record Constraints(
        @JsonProperty("uniques") List<Unique> uniques,
        @JsonProperty("references") List<Reference> references) {
    /** @param filter conditions that must all hold for a row to count */
    public record Unique(
            @JsonProperty("name") String name,
            @JsonProperty("columns") List<Integer> columns,
            @JsonProperty("filter") List<Condition> filter) {
        /** Tells one definition from another. Destinations store it, so its text must stay as it is. */
        public String signature() {
            return Digest.of(
                    16,
                    "Unique[name=" + name + ", columns=" + columns + ", filter="
                            + filter.stream().map(Condition::signedText).toList() + "]");
        }
    }

    public record Reference(
            @JsonProperty("name") String name,
            @JsonProperty("columns") List<Integer> columns,
            @JsonProperty("parent") TableName parent,
            @JsonProperty("parentColumns") List<Integer> parentColumns) {
        /** Tells one definition from another. Destinations store it, so its text must stay as it is. */
        public String signature() {
            return Digest.of(
                    16,
                    "Reference[name=" + name + ", columns=" + columns + ", parent=" + parent + ", parentColumns="
                            + parentColumns + "]");
        }
    }

    public record Condition(
            @JsonProperty("column") int column,
            @JsonProperty("operator") Operator operator,
            @JsonProperty("values") List<String> values) {
        private String signedText() {
            return "Condition[column=" + column + ", operator=" + operator + ", values=" + values + "]";
        }
    }

    /** All that SQL Server allows in an index's filter. */
    public enum Operator {
        @JsonProperty("IS_NOT_NULL")
        IS_NOT_NULL("IS NOT NULL"),
        @JsonProperty("IS_NULL")
        IS_NULL("IS NULL"),
        @JsonProperty("IN")
        IN("IN"),
        @JsonProperty("NOT_EQUAL")
        NOT_EQUAL("<>"),
        @JsonProperty("AT_MOST")
        AT_MOST("<="),
        @JsonProperty("AT_LEAST")
        AT_LEAST(">="),
        @JsonProperty("LESS")
        LESS("<"),
        @JsonProperty("GREATER")
        GREATER(">"),
        @JsonProperty("EQUAL")
        EQUAL("=");

        private final String sql;

        Operator(String sql) {
            this.sql = sql;
        }

        public String sql() {
            return sql;
        }
    }
}

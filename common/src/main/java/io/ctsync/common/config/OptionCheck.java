package io.ctsync.common.config;

import io.ctsync.common.check.Finding;
import io.ctsync.common.check.Finding.Code;
import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.jdbc.SqlErrors;
import io.ctsync.common.sqlserver.Tsql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;

/** What both connectors check of their options, and how they answer Connect's validate call. */
public record OptionCheck(ConfigDef definition, Spelling spelling, Map<String, String> properties) {
    private static final int MAX_PER_OPTION = 20;

    public List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        new TreeMap<>(definition.validateAll(properties))
                .forEach((key, value) ->
                        value.errorMessages().forEach(error -> findings.add(Finding.invalidOption(key, error))));
        findings.addAll(spelling.findings(properties.keySet()));
        return findings;
    }

    /** @param connected whether the error came after the login */
    public static Finding ofFailure(Endpoint endpoint, SQLException error, boolean connected) {
        String cause = endpoint.describe(error);
        String message;
        if (connected) {
            message = "The check couldn't be completed: " + cause + " Try again.";
        } else if (SqlErrors.isBadLogin(error)) {
            message = "The server refused the login: " + cause + " Correct " + Endpoint.USER + " and "
                    + Endpoint.PASSWORD + ", or the login in " + Endpoint.URL + ".";
        } else if (SqlErrors.isUnknownDatabase(error)) {
            message = "The database can't be opened: " + cause
                    + " Correct its name in the URL, or give the login a user in it.";
        } else if (SqlErrors.isCertificateProblem(error)) {
            message = "The server's TLS certificate isn't trusted: " + cause
                    + " Add its issuer to the worker's trust store, or name a trust store in the URL.";
        } else {
            message = "Can't connect: " + cause
                    + " Check the URL's host, port and options, and that this worker can reach the server.";
        }
        String user = endpoint.login().getProperty("user");
        if (user != null
                && endpoint.url().startsWith(Endpoint.SQL_SERVER_PREFIX)
                && (SqlErrors.isBadLogin(error) || SqlErrors.isUnknownDatabase(error))) {
            String name = Tsql.quote(endpoint.withoutSecrets(user));
            message += " If it doesn't exist yet, run: CREATE LOGIN " + name
                    + " WITH PASSWORD = '<password>'; and in the database: CREATE USER " + name + " FOR LOGIN " + name
                    + ";";
        }
        return SqlErrors.isBadLogin(error) && endpoint.hasSeparatePassword()
                ? Code.CONNECTION.at(Endpoint.USER, message).invalidating(Endpoint.USER, Endpoint.PASSWORD)
                : Code.CONNECTION.at(Endpoint.URL, message).invalidating(Endpoint.URL);
    }

    /** Holds each refusal against the key to change. Validation has no warnings, so a misspelt key is named only where it explains one. */
    public Config toConfig(List<Finding> findings) {
        Map<String, ConfigValue> values = new LinkedHashMap<>(definition.validateAll(properties));
        values.values().forEach(value -> value.errorMessages().clear());
        for (Finding finding : Stream.concat(findings.stream(), ConverterCheck.onThisWorker(properties).stream())
                .toList()) {
            for (String key : finding.options()) {
                ConfigValue value = values.computeIfAbsent(
                        key, name -> new ConfigValue(name, properties.get(name), List.of(), new ArrayList<>()));
                if (value.errorMessages().size() < MAX_PER_OPTION) {
                    value.addErrorMessage(
                            finding.subject().equals(key) && finding.fix().isEmpty()
                                    ? finding.message()
                                    : finding.text());
                }
            }
        }
        spelling.slips(properties.keySet()).forEach((key, right) -> {
            ConfigValue value = values.get(right);
            if (value != null && !value.errorMessages().isEmpty()) {
                value.addErrorMessage(Spelling.advice(key, right));
            }
        });
        return new Config(new ArrayList<>(values.values()));
    }
}

package io.ctsync.common.config;

import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.jdbc.SqlErrors;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;

/** The outcome of Connect's validate call, which holds each problem against the key to change. */
public final class Problems {
    private final Map<String, ConfigValue> values;
    private final Map<String, String> properties;
    private final Spelling spelling;

    public Problems(ConfigDef definition, Spelling spelling, Map<String, String> properties) {
        this.values = new LinkedHashMap<>(definition.validateAll(properties));
        this.properties = properties;
        this.spelling = spelling;
        spelling.refusals(properties.keySet()).forEach(this::add);
    }

    public void add(String key, String message) {
        values.computeIfAbsent(key, name -> new ConfigValue(name, properties.get(name), List.of(), new ArrayList<>()))
                .addErrorMessage(message);
    }

    public void addConnectionFailure(Endpoint endpoint, SQLException error) {
        String cause = endpoint.describe(error);
        if (SqlErrors.isBadLogin(error)) {
            String message = "The server refused the login: " + cause + " Correct " + Endpoint.USER + " and "
                    + Endpoint.PASSWORD + ", or the login in " + Endpoint.URL + ".";
            if (endpoint.hasSeparatePassword()) {
                add(Endpoint.USER, message);
                add(Endpoint.PASSWORD, message);
            } else {
                add(Endpoint.URL, message);
            }
        } else if (SqlErrors.isUnknownDatabase(error)) {
            add(
                    Endpoint.URL,
                    "The database can't be opened: " + cause
                            + " Correct its name in the URL, or give the login a user in it.");
        } else if (SqlErrors.isCertificateProblem(error)) {
            add(
                    Endpoint.URL,
                    "The server's TLS certificate isn't trusted: " + cause
                            + " Add its issuer to the worker's trust store, or name a trust store in the URL.");
        } else {
            add(
                    Endpoint.URL,
                    "Can't connect: " + cause
                            + " Check the URL's host, port and options, and that this worker can reach the server.");
        }
    }

    public boolean isEmpty() {
        return values.values().stream().allMatch(value -> value.errorMessages().isEmpty());
    }

    /** Validation has no warnings, so a misspelt key is named only where it explains an error. */
    public Config toConfig() {
        spelling.slips(properties.keySet()).forEach((key, right) -> {
            ConfigValue value = values.get(right);
            if (value != null && !value.errorMessages().isEmpty()) {
                value.addErrorMessage(Spelling.advice(key, right));
            }
        });
        return new Config(new ArrayList<>(values.values()));
    }
}

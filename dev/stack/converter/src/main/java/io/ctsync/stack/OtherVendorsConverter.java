package io.ctsync.stack;

import org.apache.kafka.connect.storage.StringConverter;

/** A converter of which the connectors know nothing, in place of Confluent's, which can't be a dependency of this build. */
public final class OtherVendorsConverter extends StringConverter {}

package io.ctsync.e2e.harness;

import java.lang.management.ManagementFactory;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;

/** One connector's beans, as a JMX client sees them. */
public record Jmx(String connector) {
    public Object get(String context, String attribute) {
        try {
            return ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(name("type=connector-metrics,task=0,context=" + context), attribute);
        } catch (JMException e) {
            throw new AssertionError(e);
        }
    }

    public long number(String context, String attribute) {
        return ((Number) get(context, attribute)).longValue();
    }

    /** Each bean's context and task. */
    public List<String> beans() {
        return ManagementFactory.getPlatformMBeanServer().queryNames(name("*"), null).stream()
                .map(name -> name.getKeyProperty("context") + " " + name.getKeyProperty("task"))
                .sorted()
                .toList();
    }

    private ObjectName name(String rest) {
        try {
            return new ObjectName("io.ctsync:connector=" + ObjectName.quote(connector) + "," + rest);
        } catch (JMException e) {
            throw new AssertionError(e);
        }
    }
}

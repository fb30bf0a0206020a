package io.ctsync.testkit.containers;

/**
 * Whether SQL Server and Kafka run in Docker. Only {@code -Pcontainers} says so, and only it puts Testcontainers on
 * the other modules' classpaths: ask here before touching another class of this package.
 */
public final class Containers {
    private Containers() {}

    public static boolean enabled() {
        return Boolean.getBoolean("ctsync.containers");
    }

    static String image(String property) {
        String image = System.getProperty(property, "");
        if (image.isBlank()) {
            throw new IllegalStateException("-D" + property + " is empty; name an image, or leave it to -Pcontainers");
        }
        return image;
    }
}

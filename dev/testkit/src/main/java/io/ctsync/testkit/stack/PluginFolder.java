package io.ctsync.testkit.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Fills a worker's plugin.path. */
final class PluginFolder {
    private PluginFolder() {}

    /** Copies what the build writes, so that a rebuild cannot change jars under a running worker. */
    static Path create(Path folder, List<Path> extraPlugins) {
        try {
            Path converter = Files.createDirectories(folder.resolve("apicurio-converter"));
            for (Path jar : BuildOutputs.converterJars()) {
                Files.copy(jar, converter.resolve(jar.getFileName()));
            }
            unzip(BuildOutputs.pluginZip(), folder);
            for (Path plugin : extraPlugins) {
                Files.createSymbolicLink(folder.resolve(plugin.getFileName()), plugin.toAbsolutePath());
            }
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void unzip(Path zip, Path folder) throws IOException {
        try (FileSystem archive = FileSystems.newFileSystem(zip);
                Stream<Path> entries = Files.walk(archive.getPath(""))) {
            for (Path entry : entries.filter(Files::isRegularFile).toList()) {
                Path target = folder.resolve(entry.toString());
                Files.createDirectories(target.getParent());
                Files.copy(entry, target);
            }
        }
    }
}

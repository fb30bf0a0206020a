package io.ctsync.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.ctsync.testkit.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds each module to the order of packages that the manual gives, which rules out cycles. */
class PackageOrderTest {
    @ParameterizedTest
    @ValueSource(strings = {"common", "source", "sink", "cli"})
    void aPackageUsesOnlyThoseOfEarlierLayers(String module) throws IOException {
        Map<String, Integer> layers = layersOf(module);
        JavaClasses classes = new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("io.ctsync." + module);

        assertThat(classes.stream().map(type -> type.getPackageName()).distinct())
                .containsExactlyInAnyOrderElementsOf(layers.keySet());
        assertThat(classes.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> breaksOrder(use, layers))
                        .map(Dependency::getDescription))
                .isEmpty();
    }

    @Test
    void onlyTheUnitOfWorkCommitsAtTheDestination() {
        JavaClasses classes = new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("io.ctsync.sink");

        assertThat(classes.stream()
                        .filter(type -> !type.getPackageName().contains(".dialect"))
                        .filter(type -> type.getCodeUnitAccessesFromSelf().stream()
                                .anyMatch(call -> call.getName().equals("commit")))
                        .map(type -> type.getSimpleName()))
                .containsExactly("UnitOfWork");
    }

    @Test
    void theCommandLineReachesTheConnectorsOnlyThroughInspect() {
        JavaClasses classes = new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("io.ctsync.cli");
        assertThat(classes.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .map(use -> use.getTargetClass().getBaseComponentType().getPackageName())
                        .filter(name -> name.matches("io\\.ctsync\\.(source|sink).*"))
                        .distinct())
                .containsExactlyInAnyOrder("io.ctsync.source.inspect", "io.ctsync.sink.inspect");
    }

    private static boolean breaksOrder(Dependency use, Map<String, Integer> layers) {
        String from = use.getOriginClass().getPackageName();
        String to = use.getTargetClass().getBaseComponentType().getPackageName();
        return !from.equals(to) && layers.getOrDefault(to, -1) >= layers.get(from);
    }

    /** From a line such as "sink: config < model, decode < root". */
    private static Map<String, Integer> layersOf(String module) throws IOException {
        String[] layers = Files.readAllLines(Project.root().resolve("docs/architecture.md")).stream()
                .dropWhile(line -> !line.startsWith(module + ":"))
                .takeWhile(line -> line.startsWith(module + ":") || line.startsWith(" "))
                .collect(joining())
                .substring(module.length() + 1)
                .split("<");
        Map<String, Integer> byPackage = new HashMap<>();
        for (int layer = 0; layer < layers.length; layer++) {
            for (String name : layers[layer].split(",")) {
                byPackage.put("io.ctsync." + module + (name.strip().equals("root") ? "" : "." + name.strip()), layer);
            }
        }
        return byPackage;
    }
}

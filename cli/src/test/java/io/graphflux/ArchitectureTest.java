package io.graphflux;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.graphflux.device.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
  private static final String STORAGE =
      "dataset cache internal.csc internal.files files internal.store";

  private static final JavaClasses ALL =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("io.graphflux");

  private static DescribedPredicate<JavaClass> in(String... modules) {
    return DescribedPredicate.describe(
        "are in " + List.of(modules),
        type ->
            type.getPackageName().startsWith("io.graphflux")
                && type.getSource()
                    .map(
                        source ->
                            Stream.of(modules)
                                .anyMatch(
                                    module ->
                                        source
                                            .getUri()
                                            .toString()
                                            .contains("/" + module + "/target/")))
                    .orElse(false));
  }

  @Test
  void arrowsPointTowardTheApi() {
    noClasses()
        .that(in("pipeline-api"))
        .should()
        .dependOnClassesThat(in("pipeline-stages", "training", "gpu", "cli"))
        .check(ALL);
    noClasses()
        .that(in("pipeline-stages"))
        .should()
        .dependOnClassesThat(in("training", "gpu", "cli"))
        .check(ALL);
    noClasses()
        .that(in("gpu"))
        .should()
        .dependOnClassesThat(in("pipeline-stages", "training", "cli"))
        .check(ALL);
    noClasses().that(in("training")).should().dependOnClassesThat(in("gpu")).check(ALL);
    noClasses()
        .that(in("cli"))
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.graphflux.internal.cuda..")
        .check(ALL);
  }

  @Test
  void noPackagesFormACircle() {
    slices().matching("io.graphflux.(**)").should().beFreeOfCycles().check(ALL);
  }

  @Test
  void stagesDoNotKnowOfStorage() {
    noClasses()
        .that()
        .resideInAnyPackage(packages("items sampling stages internal.cpu internal.visibility"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages(STORAGE))
        .check(ALL);
    noClasses()
        .that()
        .resideInAnyPackage(packages(STORAGE))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages("sampling stages internal.cpu"))
        .check(ALL);
  }

  private static String[] packages(String names) {
    return Stream.of(names.split(" ", 0)).map("io.graphflux."::concat).toArray(String[]::new);
  }

  @Test
  void noStageOrModelAsksWhichDeviceItIsOn() {
    noClasses()
        .that(in("pipeline-stages", "training"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.graphflux.accelerator..", "jcuda..")
        .check(ALL);
    assertThat(
            ALL.that(in("pipeline-stages", "training")).stream()
                .flatMap(type -> type.getInstanceofChecks().stream()))
        .noneMatch(check -> check.getRawType().isAssignableTo(Device.class));
    assertThat(comparingDevices(ALL.that(in("pipeline-stages", "training")))).isEmpty();
    assertThat(comparingDevices(new ClassFileImporter().importClasses(Nosy.class))).hasSize(2);
  }

  /** The lines that compare a device with the CPU, or its name with a text. */
  private static List<String> comparingDevices(JavaClasses classes) {
    Map<String, Set<String>> calls = new TreeMap<>();
    for (JavaClass type : classes) {
      for (JavaMethodCall call : type.getMethodCallsFromSelf()) {
        JavaClass owner = call.getTargetOwner();
        calls
            .computeIfAbsent(call.getSourceCodeLocation().toString(), _ -> new HashSet<>())
            .add(
                (owner.isAssignableTo(Device.class) ? "Device" : owner.getSimpleName())
                    + "."
                    + call.getName());
      }
    }
    calls
        .values()
        .removeIf(
            line ->
                !line.containsAll(Set.of("Device.cpu", "Device.equals"))
                    && !(line.contains("Device.name")
                        && line.stream()
                            .anyMatch(call -> call.matches("String.(equals|startsWith)"))));
    return List.copyOf(calls.keySet());
  }

  /** What that rule must catch. */
  record Nosy(Device device) {
    boolean isCpu() {
      return device.equals(Device.cpu());
    }

    boolean isGpu() {
      return device.name().startsWith("cuda");
    }
  }

  /** By their sources, since some of these modules are on no class path here. */
  @ParameterizedTest
  @ValueSource(strings = {"cli", "live", "samples", "integrations"})
  void onlyThePublicApiOfTheCoreIsUsedIn(String folder) throws IOException {
    List<Path> sources;
    try (Stream<Path> files = Files.walk(Path.of("..", folder))) {
      sources = files.filter(file -> file.toString().matches(".*/src/main/.*\\.java")).toList();
    }
    assertThat(sources).isNotEmpty();
    for (Path source : sources) {
      assertThat(Files.readString(source))
          .as("%s", source)
          .doesNotContainPattern("io\\.graphflux\\.internal\\.(?!valkey|pyg)");
    }
  }
}

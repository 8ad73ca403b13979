package io.graphflux;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.graphflux.device.Device;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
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
        .dependOnClassesThat(in("pipeline-stages", "training", "gpu", "samples"))
        .check(ALL);
    noClasses()
        .that(in("pipeline-stages"))
        .should()
        .dependOnClassesThat(in("training", "gpu", "samples"))
        .check(ALL);
    noClasses()
        .that(in("gpu"))
        .should()
        .dependOnClassesThat(in("pipeline-stages", "training", "samples"))
        .allowEmptyShould(true)
        .check(ALL);
    noClasses().that(in("training")).should().dependOnClassesThat(in("gpu")).check(ALL);
    noClasses()
        .that(in("samples"))
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.graphflux.internal.cuda..")
        .check(ALL);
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
  }

  @Test
  void samplesUseOnlyThePublicApi() {
    noClasses()
        .that()
        .resideInAPackage("io.graphflux.samples")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.graphflux.internal..")
        .check(ALL);
  }
}

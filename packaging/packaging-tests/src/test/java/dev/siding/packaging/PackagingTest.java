package dev.siding.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.ClassPath;
import dev.siding.Job;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.Exclusion;
import org.apache.maven.model.Model;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class PackagingTest {
  private static final List<Built> JARS = Built.publishedJars();

  private static final Set<String> BUILD_ONLY =
      Set.of(
          "error_prone_annotations",
          "j2objc-annotations",
          "checker-qual",
          "jsr305",
          "spring-boot-configuration-processor",
          "fixtures");

  @ParameterizedTest
  @FieldSource("JARS")
  void aJarHasTheModuleNameThatTheManualGives(Built module) throws IOException {
    String name = module.descriptor().name();

    assertThat(name).as("the module.name property").startsWith("dev.siding");
    assertThat(Files.readString(Path.of("../../docs/packaging.md")))
        .contains("| `%s` | `%s` |".formatted(module.artifact(), name));
  }

  @Test
  void noTwoJarsShareANameOrAPackage() {
    assertThat(JARS).map(module -> module.descriptor().name()).doesNotHaveDuplicates();
    assertThat(JARS).flatMap(module -> module.descriptor().packages()).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @FieldSource("JARS")
  void everyPackageHasSourcesAndOnlyPublicOnesHaveJavadoc(Built module) throws IOException {
    List<String> sources = module.filesIn("sources");
    List<String> javadoc = module.filesIn("javadoc");

    assertThat(module.descriptor().packages())
        .isNotEmpty()
        .allSatisfy(
            name -> {
              String folder = name.replace('.', '/');
              assertThat(sources).contains(folder + "/");
              assertThat(javadoc.contains(folder + "/package-summary.html"))
                  .as("whether %s has Javadoc", name)
                  .isEqualTo(!name.contains(".internal"));
            });
  }

  @Test
  void theBomListsThePublishedModulesAndNothingElse() {
    Model bom = Built.BOM.pom();

    assertThat(bom.getParent()).isNull();
    assertThat(bom.getDependencyManagement().getDependencies())
        .allMatch(listed -> listed.getGroupId().equals("dev.siding"))
        .map(Dependency::getArtifactId)
        .containsExactlyInAnyOrderElementsOf(JARS.stream().map(Built::artifact).toList());
  }

  @ParameterizedTest
  @FieldSource("JARS")
  void anInstalledPomHoldsNothingOfTheBuild(Built module) {
    Model pom = module.pom();

    assertThat(pom.getParent()).isNull();
    assertThat(pom.getBuild()).isNull();
    assertThat(pom.getProfiles()).isEmpty();
    assertThat(pom.getDependencies())
        .isNotEmpty()
        .noneMatch(dependency -> "test".equals(dependency.getScope()))
        .noneMatch(dependency -> BUILD_ONLY.contains(dependency.getArtifactId()));
  }

  @Test
  void theThreadedBackendBringsOnlyGuavaAndSlf4j() {
    List<Dependency> brought = thirdPartiesOf("queue-threaded").toList();

    assertThat(brought).map(Dependency::getArtifactId).containsOnly("guava", "slf4j-api");
    assertThat(brought)
        .flatMap(Dependency::getExclusions)
        .map(Exclusion::getArtifactId)
        .contains("error_prone_annotations", "j2objc-annotations");
  }

  private static Stream<Dependency> thirdPartiesOf(String artifact) {
    return JARS.stream()
        .filter(module -> module.artifact().equals(artifact))
        .flatMap(module -> module.pom().getDependencies().stream())
        .flatMap(
            dependency ->
                dependency.getGroupId().equals("dev.siding")
                    ? thirdPartiesOf(dependency.getArtifactId())
                    : Stream.of(dependency));
  }

  @Test
  void theMainPackageHasAtMost30PublicTypes() throws IOException {
    Stream<Class<?>> types =
        ClassPath.from(Job.class.getClassLoader()).getAllClasses().stream()
            .filter(type -> type.getPackageName().equals("dev.siding"))
            .map(ClassPath.ClassInfo::load);

    assertThat(types.filter(type -> Modifier.isPublic(type.getModifiers())))
        .contains(Job.class)
        .hasSizeLessThanOrEqualTo(30);
  }
}

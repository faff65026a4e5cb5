package dev.siding.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Queues;
import dev.siding.fixtures.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Where settings come from, and which source wins. Each test has a JVM and a directory of its own.
 */
class SettingsSourcesTest {
  @TempDir Path directory;

  /** Prints, for each way of loading that is named, how many workers the queue starts. */
  static final class Program {
    public static void main(String[] ways) {
      for (String way : ways) {
        long before = workers();
        switch (way) {
          case "load" -> Queues.load();
          case "shared" -> Queues.shared();
          case "path" -> Queues.load(Path.of("named.properties"));
          case "properties" -> Queues.load(QueueFixture.properties("workers=9"));
          default -> throw new IllegalArgumentException(way);
        }
        System.out.println(workers() - before);
      }
    }

    private static long workers() {
      return Thread.getAllStackTraces().keySet().stream()
          .filter(thread -> thread.getName().startsWith("siding-worker"))
          .count();
    }
  }

  private ChildJvm.Builder program(String... ways) {
    return ChildJvm.of(Program.class).without("logback-classic").directory(directory).args(ways);
  }

  private Path write(String name, int workers) throws IOException {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, "siding.workers=" + workers);
  }

  /** With a file in the working directory, one on the class path, and one that can be named. */
  private ChildJvm.Builder programWithFiles(String... ways) throws IOException {
    write("siding.properties", 1);
    write("named.properties", 3);
    return program(ways).with(write("classes/siding.properties", 2).getParent());
  }

  private static List<String> workersOf(ChildJvm.Builder program) throws IOException {
    try (ChildJvm child = program.start()) {
      assertThat(child.awaitExit()).as(child.stderr()).isZero();
      return child.stdout();
    }
  }

  private static String refusalOf(ChildJvm.Builder program) throws IOException {
    try (ChildJvm child = program.start()) {
      assertThat(child.awaitExit()).isEqualTo(1);
      return child.stderr();
    }
  }

  @Test
  void theSharedQueueIsLoadedOnceFromTheFileInTheWorkingDirectory() throws IOException {
    write("siding.properties", 1);
    assertThat(workersOf(program("shared", "shared"))).containsExactly("1", "0");
  }

  @Test
  void theClassPathBeatsTheWorkingDirectoryAndAGivenPathBeatsBoth() throws IOException {
    assertThat(workersOf(programWithFiles("load", "path"))).containsExactly("2", "3");
  }

  @Test
  void theFileThatSidingConfigNamesBeatsTheClassPath() throws IOException {
    assertThat(workersOf(programWithFiles("load").env("SIDING_CONFIG", "named.properties")))
        .containsExactly("3");
  }

  @Test
  void aNamedFileThatIsMissingIsNotReplacedByAnother() throws IOException {
    assertThat(
            refusalOf(
                programWithFiles("load")
                    .env("SIDING_CONFIG", "named.properties")
                    .property("siding.config", "gone.properties")))
        .contains("no settings file", "gone.properties");
  }

  @Test
  void theEnvironmentBeatsTheFileAndMayHoldOtherProgramsVariables() throws IOException {
    assertThat(
            workersOf(
                programWithFiles("load", "path")
                    .env("SIDING_WORKERS", "4")
                    .env("SIDING_SHUTDOWN_TIMEOUT", "5s")
                    .env("SIDING_SERVICE_PORT", "80")))
        .containsExactly("4", "4");
  }

  @Test
  void systemPropertiesBeatTheEnvironmentAndGivenPropertiesStandAlone() throws IOException {
    assertThat(
            workersOf(
                programWithFiles("load", "path", "properties")
                    .env("SIDING_WORKERS", "4")
                    .property("siding.workers", "5")))
        .containsExactly("5", "5", "9");
  }

  @Test
  void aMisspeltVariableStopsStartUp() throws IOException {
    assertThat(refusalOf(program("load").env("SIDING_PASWORD", "hunter2")))
        .contains("SIDING_PASWORD", "Did you mean SIDING_PASSWORD?")
        .doesNotContain("hunter2");
  }

  @Test
  void aMisspeltSystemPropertyStopsStartUp() throws IOException {
    assertThat(refusalOf(program("load").property("siding.wrokers", "4")))
        .contains("siding.wrokers in the system properties", "Did you mean siding.workers?");
  }

  @Test
  void aFileThatAnEditorMisnamedIsNotPassedOver() throws IOException {
    write("siding.properties.txt", 1);
    assertThat(refusalOf(program("load"))).contains("siding.properties.txt", "Rename it");
  }

  @Test
  void withoutTheThreadedModuleTheDefaultNamesTheDependency() throws IOException {
    assertThat(refusalOf(program("load").without("queue-threaded")))
        .contains("dev.siding:queue-threaded");
  }
}

package dev.siding.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import dev.siding.fixtures.ChildJvm;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import javax.tools.ToolProvider;

/** The last Siding of format 1, compiled from git's history. It is kept until a clean build. */
final class Release {
  private static final String COMMIT = "2bbe2715df5d0ef5a3185b8240710fdc58bbd382";
  private static final List<String> MODULES =
      List.of(
          "queue-api",
          "queue-engine",
          "queue-threaded",
          "stores/queue-json",
          "stores/queue-jdbc",
          "stores/queue-redis");
  private static final Path TARGET = Path.of("target").toAbsolutePath();
  private static final Supplier<Path> CLASSES = Suppliers.memoize(Release::classes);

  private Release() {}

  /** As {@link Stores#child}, with that Siding in the place of this one. */
  static ChildJvm.Builder child(Class<?> main, Properties settings) {
    ChildJvm.Builder child =
        Stores.child(main, settings)
            .classPath(List.of(CLASSES.get(), TARGET.resolve("test-classes")));
    libraries().forEach(library -> child.with(Path.of(library)));
    return child;
  }

  private static List<String> libraries() {
    return Splitter.on(File.pathSeparator)
        .splitToStream(System.getProperty("java.class.path"))
        .filter(entry -> entry.endsWith(".jar"))
        .filter(entry -> !new File(entry).getName().startsWith("queue-"))
        .toList();
  }

  private static Path classes() {
    Path classes = TARGET.resolve("release-" + COMMIT);
    try {
      return Files.exists(classes) ? classes : Files.move(compile(), classes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path compile() throws IOException {
    Path directory = Files.createTempDirectory(TARGET, "compiling");
    List<String> arguments =
        new ArrayList<>(List.of("-proc:none", "-parameters", "-encoding", "UTF-8", "-d"));
    arguments.addAll(
        List.of(directory.toString(), "-cp", String.join(File.pathSeparator, libraries())));
    try (ZipInputStream zip = archive()) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        if (!entry.isDirectory()) {
          Path file = directory.resolve(entry.getName().replaceFirst(".*/src/main/\\w+/", ""));
          Files.createDirectories(file.getParent());
          // Two modules each add lines to one file of services.
          Files.write(
              file, zip.readAllBytes(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
          if (entry.getName().endsWith(".java")) {
            arguments.add(file.toString());
          }
        }
      }
    }
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, said, said, arguments.toArray(String[]::new));
    assertThat(status).as(said.toString(UTF_8)).isZero();
    return directory;
  }

  private static ZipInputStream archive() throws IOException {
    boolean found = git(List.of("cat-file", "-e", COMMIT)).onExit().join().exitValue() == 0;
    assumeTrue(found, "This needs the commit " + COMMIT + ". Run: git fetch --unshallow");
    List<String> arguments = new ArrayList<>(List.of("archive", "--format=zip", COMMIT));
    MODULES.forEach(module -> arguments.add(module + "/src/main"));
    return new ZipInputStream(git(arguments).getInputStream());
  }

  private static Process git(List<String> arguments) throws IOException {
    ProcessBuilder git = new ProcessBuilder("git", "-C", "../..");
    git.command().addAll(arguments);
    return git.start();
  }
}

package dev.siding.internal.cli;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import dev.siding.QueueException;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The application's classes, for the commands that need them. */
final class ClassPath {
  @Option(
      names = {"-cp", "--class-path", "--classpath"},
      required = true,
      paramLabel = "PATH",
      description =
          "The application's jars and directories, as for java. dir/* is every jar in dir.")
  String path = "";

  /**
   * Makes them this thread's context class loader, where Siding looks for jobs and
   * siding.properties.
   */
  void use() {
    List<URL> urls = new ArrayList<>();
    for (String entry : Splitter.on(File.pathSeparatorChar).omitEmptyStrings().split(path)) {
      Path file = Path.of(entry.replaceFirst("\\*$", ""));
      checkArgument(Files.exists(file), "The class path has %s, which does not exist.", entry);
      try (Stream<Path> files =
          entry.endsWith("*")
              ? Files.list(file.toAbsolutePath())
                  .filter(jar -> jar.toString().endsWith(".jar"))
                  .sorted()
              : Stream.of(file)) {
        for (Path each : files.toList()) {
          urls.add(each.toUri().toURL());
        }
      } catch (IOException e) {
        throw new QueueException("The class path entry " + entry + " cannot be read: " + e, e);
      }
    }
    Thread.currentThread()
        .setContextClassLoader(
            new URLClassLoader(urls.toArray(URL[]::new), ClassPath.class.getClassLoader()));
  }
}

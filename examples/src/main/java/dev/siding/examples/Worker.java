package dev.siding.examples;

import dev.siding.Queue;
import dev.siding.Queues;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;

/** A demo's worker process. */
public final class Worker implements AutoCloseable {
  final Process process;

  /** Starts one with these settings in its environment, and returns once it is at work. */
  Worker(Path directory, Map<String, String> environment) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                // A killed process leaves its copy of the driver's library behind.
                "-Dorg.sqlite.tmpdir=" + directory,
                "-cp",
                System.getProperty("java.class.path"),
                Worker.class.getName())
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().putAll(environment);
    process = builder.start();
    String greeting = process.inputReader().readLine();
    if (greeting == null) {
      throw new IOException("A worker process could not start.");
    }
    System.out.println(greeting);
  }

  /** The demo's own end of the store, which leaves all the work to these processes. */
  static Queue pusherTo(String url) {
    Properties settings = new Properties();
    settings.setProperty("siding.url", url);
    settings.setProperty("siding.workers", "0");
    return Queues.load(settings);
  }

  public static void main(String[] args) throws IOException {
    Queue queue = Queues.load();
    System.out.println("Started worker process " + ProcessHandle.current().pid() + ".");
    // Its input ends when the demo does, however that happens.
    System.in.transferTo(OutputStream.nullOutputStream());
    queue.close();
  }

  @Override
  public void close() {
    try {
      process.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    process.onExit().join();
  }
}

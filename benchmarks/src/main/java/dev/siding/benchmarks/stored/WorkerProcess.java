package dev.siding.benchmarks.stored;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.siding.benchmarks.Rounds;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;

/** A contender's workers in another JVM, which ends when its input does. */
public final class WorkerProcess implements AutoCloseable {
  private final Process process;
  private final BufferedReader output;

  /** Returns once the workers have started. */
  WorkerProcess(String contender, String url) throws IOException {
    process =
        new ProcessBuilder(Rounds.java(Rounds.JVM_OPTIONS, WorkerProcess.class, contender, url))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    output = process.inputReader(UTF_8);
    nextLine();
  }

  /** Waits for the next job to start there, and says when it did. */
  Instant nextStart() throws IOException {
    return Instant.parse(nextLine());
  }

  private String nextLine() throws IOException {
    return requireNonNull(output.readLine(), "The worker process has ended.");
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] args) throws IOException {
    Runs.divert(payload -> System.out.println(Instant.now()));
    try (Contender contender = Contender.open(args[0], args[1])) {
      contender.work();
      System.out.println("working");
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }
}

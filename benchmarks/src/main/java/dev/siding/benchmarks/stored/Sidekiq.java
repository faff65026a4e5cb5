package dev.siding.benchmarks.stored;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.siding.benchmarks.Rounds;
import dev.siding.benchmarks.Suite.Measure;
import dev.siding.benchmarks.Trial;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.util.List;

/** {@link Pushing} and {@link Drain} for Sidekiq. Ruby times each round, so no pipe is counted. */
public final class Sidekiq implements Trial {
  public static final String NAME = "Sidekiq";

  private static final String INSTALL =
      "Sidekiq 6 is missing or has failed. On Debian: apt-get install ruby-sidekiq ruby-hiredis";

  private final Process ruby;
  private final Writer requests;
  private final BufferedReader figures;
  private final String request;

  /** Its version of a trial, given the server's URL and that trial's own arguments. */
  static Measure version(Class<? extends Trial> type, String... arguments) {
    String url = arguments[0];
    String request =
        type == Drain.class
            ? "drain " + Drain.FEWEST + " " + Sizes.LIST
            : "push " + arguments[1] + " " + arguments[2];
    return Rounds.forked(List.of(), Sidekiq.class, url, request);
  }

  public Sidekiq(String name, String url, String request) throws IOException {
    this.request = request;
    ProcessBuilder command =
        new ProcessBuilder(
                "ruby",
                "-e",
                Resources.toString(Resources.getResource("sidekiq_rounds.rb"), UTF_8),
                url,
                Integer.toString(Sizes.WORKERS),
                Long.toString(Sizes.ROUND_NANOS),
                Sizes.PAYLOAD)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    command.environment().putIfAbsent("RUBY_YJIT_ENABLE", "1");
    try {
      ruby = command.start();
    } catch (IOException e) {
      throw new IOException(INSTALL, e);
    }
    requests = ruby.outputWriter(UTF_8);
    figures = ruby.inputReader(UTF_8);
    checkState("ready".equals(figures.readLine()), INSTALL);
  }

  @Override
  public double round() throws IOException {
    return figures().get(0);
  }

  /** Runs one round, and returns all its figures. */
  public List<Double> figures() throws IOException {
    requests.append(request).append('\n').flush();
    String line = requireNonNull(figures.readLine(), "Sidekiq's round has failed.");
    return Splitter.on(' ').splitToStream(line).map(Double::valueOf).toList();
  }

  @Override
  public void close() {
    ruby.destroyForcibly().onExit().join();
  }
}

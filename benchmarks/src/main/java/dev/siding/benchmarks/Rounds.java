package dev.siding.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import dev.siding.benchmarks.Suite.Measure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** How every figure is taken: in a new JVM, as the median of some rounds after a warm-up. */
public final class Rounds {
  static final int WARM_UP = 3;
  static final int MEASURED = 5;

  private static final TimeValue JMH_ROUND = TimeValue.milliseconds(400);
  public static final List<String> JVM_OPTIONS = List.of("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch");

  private Rounds() {}

  /** Operations a second of a JMH method, whose parameter {@code contender} gets the name. */
  public static Measure jmh(Class<?> type, String method, int threads) {
    return contender -> {
      Options options =
          new OptionsBuilder()
              .include(Pattern.quote(type.getName() + "." + method) + "$")
              .param("contender", contender)
              .threads(threads)
              .forks(1)
              .jvmArgs(JVM_OPTIONS.toArray(String[]::new))
              .warmupIterations(WARM_UP)
              .warmupTime(JMH_ROUND)
              .measurementIterations(MEASURED)
              .measurementTime(JMH_ROUND)
              .shouldFailOnError(true)
              .verbosity(VerboseMode.SILENT)
              .build();
      return new Runner(options).runSingle().getPrimaryResult().getStatistics().getPercentile(50);
    };
  }

  /** What a trial's rounds return. Its constructor gets the contender, then these arguments. */
  public static Measure forked(Class<? extends Trial> type, String... arguments) {
    return forked(JVM_OPTIONS, type, arguments);
  }

  /** As {@link #forked(Class, String...)}, in a JVM with these options. */
  public static Measure forked(
      List<String> options, Class<? extends Trial> type, String... arguments) {
    return contender -> forkedAll(options, type, contender, arguments).get(0);
  }

  /** One contender's figure from a trial, and then the trial's other figures. */
  public static List<Double> forkedAll(
      List<String> options, Class<? extends Trial> type, String contender, String... arguments)
      throws IOException, InterruptedException {
    Path result = Files.createTempFile("siding-bench", ".txt");
    try {
      List<String> command =
          java(options, Rounds.class, type.getName(), result.toString(), contender);
      command.addAll(List.of(arguments));
      int status = new ProcessBuilder(command).inheritIO().start().waitFor();
      checkState(status == 0, "%s failed for %s.", type.getSimpleName(), contender);
      return Files.readAllLines(result).stream().map(Double::valueOf).toList();
    } finally {
      Files.delete(result);
    }
  }

  /** The command that runs a class on this JVM's Java and class path. */
  public static List<String> java(List<String> options, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    return command;
  }

  /** The forked JVM. Its arguments are the trial's class, the result's file and the trial's own. */
  public static void main(String[] args) throws Exception {
    // A peer's threads would keep the JVM alive after a failure.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, error) -> {
              System.err.print(Throwables.getStackTraceAsString(error));
              System.exit(1);
            });
    List<Double> figures = new ArrayList<>();
    Object[] arguments = Arrays.copyOfRange(args, 2, args.length);
    try (Trial trial =
        Class.forName(args[0])
            .asSubclass(Trial.class)
            .getConstructor(
                Collections.nCopies(arguments.length, String.class).toArray(Class<?>[]::new))
            .newInstance(arguments)) {
      for (int i = 0; i < WARM_UP && !trial.once(); i++) {
        trial.round();
      }
      while (figures.size() < (trial.once() ? 1 : MEASURED)) {
        figures.add(trial.round());
      }
      Files.write(
          Path.of(args[1]),
          Lists.transform(
              Lists.asList(Quantiles.median().compute(figures), trial.otherFigures().toArray()),
              String::valueOf));
    }
  }
}

package dev.siding.benchmarks.stored;

import dev.siding.benchmarks.Rounds;
import dev.siding.benchmarks.Suite.Measure;
import dev.siding.benchmarks.Suite.Row;
import dev.siding.benchmarks.Suite.Unit;
import dev.siding.benchmarks.Trial;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kinds of row that a suite for a store is made of. */
final class StoreRows {
  private static final String PLAIN = "plain drain";

  private final Site site;
  private final List<String> contenders;

  /** Siding's latest plain drain, which is taken once for all the rows that compare with it. */
  private @Nullable Double plainDrain;

  StoreRows(Site site, String... contenders) {
    this.site = site;
    this.contenders = List.of(contenders);
  }

  /** A trial whose constructor takes the contender, the store's URL and these arguments. */
  Measure trial(Class<? extends Trial> type, Object... arguments) {
    return trial(Rounds.JVM_OPTIONS, type, arguments);
  }

  Measure trial(List<String> options, Class<? extends Trial> type, Object... arguments) {
    return contender ->
        site.withEmptyStore(
            url -> {
              String[] all =
                  Stream.concat(Stream.of(url), Stream.of(arguments).map(String::valueOf))
                      .toArray(String[]::new);
              return Rounds.forked(options, type, all).of(contender);
            });
  }

  Row push(String name, String description, int threads, int list) {
    return new Row(
        name, description, Unit.JOBS_PER_SECOND, contenders, trial(Pushing.class, threads, list));
  }

  Row drain() {
    return new Row("drain", "to the last commit", Unit.JOBS_PER_SECOND, contenders, this::drainOf);
  }

  private double drainOf(String contender) throws Exception {
    double figure = trial(Drain.class).of(contender);
    if (contender.equals(Contender.SIDING)) {
      plainDrain = figure;
    }
    return figure;
  }

  /** The drain of the one in {@link Hardships} that has this name. */
  Row hardship(String name, String description) {
    return besidePlainDrain(name, description, siding -> trial(Drain.class).of(name));
  }

  Row besidePlainDrain(String name, String description, Measure measure) {
    return new Row(
        name,
        description,
        Unit.JOBS_PER_SECOND,
        List.of(Contender.SIDING, PLAIN),
        contender -> contender.equals(PLAIN) ? plainDrain() : measure.of(contender));
  }

  private double plainDrain() throws Exception {
    return plainDrain != null ? plainDrain : drainOf(Contender.SIDING);
  }

  Row mixed(int processes) {
    return new Row(
        "mixed" + processes,
        "mixed lengths, " + processes + " x " + Sizes.WORKERS,
        Unit.MILLISECONDS,
        List.of(Contender.SIDING, "ideal"),
        contender ->
            contender.equals(Contender.SIDING)
                ? trial(MixedLengths.class, processes).of(contender)
                : MixedLengths.ideal(processes));
  }
}

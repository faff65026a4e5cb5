package dev.siding.micrometer;

import static java.util.Objects.requireNonNull;

import dev.siding.JobListener;
import dev.siding.micrometer.Labels.Label;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Counts and times this process's pushes and attempts, in one registry. */
final class JobMeters implements JobListener {
  private final MeterRegistry registry;
  private final Tags common;
  private final Labels labels;
  private final Map<Label, Counter> pushes = new ConcurrentHashMap<>();
  private final Map<Label, Attempts> attempts = new ConcurrentHashMap<>();
  private final Function<Label, Counter> newPushes = this::pushCounter;
  private final Function<Label, Attempts> newAttempts = Attempts::new;

  JobMeters(MeterRegistry registry, Tags common, Labels labels) {
    this.registry = registry;
    this.common = common;
    this.labels = labels;
  }

  @Override
  public void onPush(Event job) {
    cached(pushes, labelOf(job), newPushes).increment();
  }

  @Override
  public void onOutcome(Event job, Outcome outcome) {
    Attempts meters = cached(attempts, labelOf(job), newAttempts);
    meters.waiting.record(job.waited());
    meters.running.record(job.ran());
    requireNonNull(meters.outcomes.get(outcome)).increment();
  }

  private Label labelOf(Event job) {
    return labels.of(job.options().queue(), job.type());
  }

  /** A plain read first, since computeIfAbsent may lock even when the key is there. */
  private static <T> T cached(Map<Label, T> cache, Label label, Function<Label, T> make) {
    T found = cache.get(label);
    return found != null ? found : cache.computeIfAbsent(label, make);
  }

  private Counter pushCounter(Label label) {
    return Counter.builder("siding.pushes")
        .description("Jobs that this process has stored")
        .tags(common.and(label.tags()))
        .register(registry);
  }

  /** Every outcome starts at zero, so that an alert on a rate sees the first dead job. */
  private final class Attempts {
    final Timer waiting;
    final Timer running;
    final Map<Outcome, Counter> outcomes = new EnumMap<>(Outcome.class);

    Attempts(Label label) {
      Tags tags = common.and(label.tags());
      waiting = timer("siding.wait", "From when a job was due until its attempt started", tags);
      running = timer("siding.run", "How long an attempt ran", tags);
      for (Outcome outcome : Outcome.values()) {
        outcomes.put(outcome, counter(outcome.name().toLowerCase(Locale.ROOT), tags));
      }
    }
  }

  private Timer timer(String name, String description, Tags tags) {
    return Timer.builder(name).description(description).tags(tags).register(registry);
  }

  private Counter counter(String outcome, Tags tags) {
    return Counter.builder("siding.attempts")
        .description("Attempts that have ended in this process")
        .tags(tags.and("outcome", outcome))
        .register(registry);
  }
}

package dev.siding.micrometer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.siding.internal.execution.Observer;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.micrometer.Labels.Label;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Counts and times this process's pushes and attempts, in one registry. */
final class JobMeters implements Observer {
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
  public void pushed(String queue, String type, int jobs) {
    cached(pushes, labels.of(queue, type), newPushes).increment(jobs);
  }

  @Override
  public void attempted(
      String queue, String type, Outcome outcome, long waitedNanos, long ranNanos) {
    Attempts meters = cached(attempts, labels.of(queue, type), newAttempts);
    meters.waiting.record(waitedNanos, NANOSECONDS);
    meters.running.record(ranNanos, NANOSECONDS);
    meters.counterOf(outcome).increment();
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
    private final Counter succeeded;
    private final Counter retried;
    private final Counter dead;
    private final Counter snoozed;
    private final Counter cancelled;
    private final Counter handedBack;

    Attempts(Label label) {
      Tags tags = common.and(label.tags());
      waiting = timer("siding.wait", "From when a job was due until its attempt started", tags);
      running = timer("siding.run", "How long an attempt ran", tags);
      succeeded = counter("succeeded", tags);
      retried = counter("retried", tags);
      dead = counter("dead", tags);
      snoozed = counter("snoozed", tags);
      cancelled = counter("cancelled", tags);
      handedBack = counter("handed_back", tags);
    }

    Counter counterOf(Outcome outcome) {
      if (outcome instanceof Outcome.Done) {
        return succeeded;
      }
      if (outcome instanceof Outcome.Failed failed) {
        return failed.retryIn() == null ? dead : retried;
      }
      if (outcome instanceof Outcome.Snoozed) {
        return snoozed;
      }
      return outcome instanceof Outcome.Cancelled ? cancelled : handedBack;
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

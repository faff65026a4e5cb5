package dev.siding.test;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;

/** What one {@link Probe} is to do, and what it has done. It is pushed at most once. */
final class ScriptedJob {
  private static final Map<String, ScriptedJob> ALL = new ConcurrentHashMap<>();

  /** The error that a probe gives up on. */
  static final class Hopeless extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  final String name;
  final Probe probe = new Probe(UUID.randomUUID().toString());

  /** When each run began, by the queue's clock. */
  final List<Instant> starts = new CopyOnWriteArrayList<>();

  volatile JobOptions options = JobOptions.defaults();
  volatile IntFunction<Duration> backoff = attempt -> Duration.ofMillis(1);

  /** Whether the queue should know nothing of it, because it was refused or deleted. */
  volatile boolean absent;

  private final Scenario scenario;
  private volatile Job action = () -> {};

  ScriptedJob(Scenario scenario, String name) {
    this.scenario = scenario;
    this.name = name;
    ALL.put(probe.id(), this);
  }

  static ScriptedJob find(String id) {
    return requireNonNull(ALL.get(id), "A job of an earlier test was still in the queue.");
  }

  void forget() {
    ALL.remove(probe.id());
  }

  @CanIgnoreReturnValue
  ScriptedJob doing(Job action) {
    this.action = action;
    return this;
  }

  /** Its first runs throw "failure 1", "failure 2" and so on. */
  ScriptedJob failing(int times) {
    return doing(
        () -> {
          if (runs() <= times) {
            throw new IOException("failure " + runs());
          }
        });
  }

  /** Its first run throws what it gives up on. */
  ScriptedJob givingUpOnce() {
    return doing(
        () -> {
          if (runs() == 1) {
            throw new Hopeless();
          }
        });
  }

  ScriptedJob withOwn(JobOptions own) {
    options = own;
    return this;
  }

  ScriptedJob backingOff(IntFunction<Duration> byAttempt) {
    backoff = byAttempt;
    return this;
  }

  ScriptedJob toBeRefused() {
    absent = true;
    return this;
  }

  void perform() throws Exception {
    scenario.order.add(name);
    starts.add(scenario.now());
    action.run();
  }

  int runs() {
    return starts.size();
  }

  boolean isShownBy(JobInfo info) {
    return info.arguments().contains(probe.id());
  }
}

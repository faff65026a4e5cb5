package dev.siding.internal.engine;

import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.RunInterceptor;
import dev.siding.internal.Failures;
import dev.siding.internal.Services;
import dev.siding.internal.Setting;
import dev.siding.internal.Setup;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What all attempts on one queue share. */
public final class Runner {
  public final Queue queue;
  public final Services services;
  public final Failures failures;
  final List<RunInterceptor> interceptors;
  final Duration storeTimeout;
  private final int maxAttempts;

  /** Set by the queue once close() has been called. */
  public volatile boolean closing;

  /** Which attempts are a job's last, whatever its options say: those from this number on. */
  public volatile int lastAttempt = Integer.MAX_VALUE;

  /** Whether every checkpoint ends its attempt, as a test may ask. */
  public volatile boolean stopsAtCheckpoints;

  /** Null while nobody observes, so that a job then pays for one read and no look at a clock. */
  public volatile @Nullable Observer observer;

  private final Observers observers = new Observers();

  public Runner(Queue queue, Setup setup) {
    this(queue, setup, new Failures(setup.errorHandler()));
  }

  public Runner(Queue queue, Setup setup, Failures failures) {
    this.queue = queue;
    this.services = setup.services();
    this.failures = failures;
    this.interceptors = setup.runInterceptors();
    this.storeTimeout = Setting.storeTimeout(setup.settings());
    this.maxAttempts = setup.settings().find(Setting.MAX_ATTEMPTS).orElse(10);
  }

  synchronized void add(Observer added) {
    observers.all.add(added);
    observer = observers;
  }

  synchronized void remove(Observer removed) {
    observers.all.remove(removed);
    observer = observers.all.isEmpty() ? null : observers;
  }

  int maxAttempts(JobOptions options) {
    return options.maxAttempts().orElse(maxAttempts);
  }
}

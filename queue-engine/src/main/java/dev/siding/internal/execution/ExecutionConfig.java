package dev.siding.internal.execution;

import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.RunInterceptor;
import dev.siding.internal.config.Setting;
import dev.siding.internal.support.FailureReporter;
import dev.siding.spi.BackendContext;
import dev.siding.spi.Services;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What all attempts on one queue share. */
public final class ExecutionConfig {
  public final Queue queue;
  public final Services services;
  public final FailureReporter failures;
  final List<RunInterceptor> interceptors;
  public final Duration storeTimeout;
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

  public ExecutionConfig(Queue queue, BackendContext context) {
    this(queue, context, new FailureReporter(context.errorHandler()));
  }

  public ExecutionConfig(Queue queue, BackendContext context, FailureReporter failures) {
    this.queue = queue;
    this.services = context.services();
    this.failures = failures;
    this.interceptors = context.runInterceptors();
    this.storeTimeout = Setting.storeTimeout(context.settings());
    this.maxAttempts = context.settings().find(Setting.MAX_ATTEMPTS).orElse(10);
  }

  public synchronized void add(Observer added) {
    observers.all.add(added);
    observer = observers;
  }

  public synchronized void remove(Observer removed) {
    observers.all.remove(removed);
    observer = observers.all.isEmpty() ? null : observers;
  }

  int maxAttempts(JobOptions options) {
    return options.maxAttempts().orElse(maxAttempts);
  }
}

package dev.siding.internal.execution;

import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.RunInterceptor;
import dev.siding.internal.support.FailureReporter;
import dev.siding.spi.BackendContext;
import dev.siding.spi.Services;
import java.util.List;
import java.util.Optional;

/** What all attempts on one queue share. */
public final class ExecutionConfig {
  public final Queue queue;
  public final Services services;
  public final FailureReporter failures;
  public final RetryPolicy retries;
  public final Listeners listeners;
  final List<RunInterceptor> interceptors;

  /** Set by the queue once close() has been called. */
  public volatile boolean closing;

  /** Whether every checkpoint ends its attempt, as a test may ask. */
  public volatile boolean stopsAtCheckpoints;

  public ExecutionConfig(Queue queue, BackendContext context) {
    this(queue, context, new FailureReporter(context.errorHandler()));
  }

  public ExecutionConfig(Queue queue, BackendContext context, FailureReporter failures) {
    this.queue = queue;
    this.services = context.services();
    this.failures = failures;
    this.retries = new RetryPolicy(context.settings(), failures);
    this.listeners = new Listeners(context.listeners());
    this.interceptors = context.runInterceptors();
  }

  /** Hands a job to the error handler, for a failure that came from no attempt of its own. */
  public void report(
      long id, Job job, JobOptions options, int attempts, Throwable why, JobFailure.Next next) {
    failures.report(
        new JobFailure(Long.toString(id), job, why, attempts, next, Optional.empty(), options));
  }
}

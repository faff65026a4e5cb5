package dev.siding.internal.worker;

import dev.siding.ErrorHandler;
import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.bootstrap.ShutdownHook;
import dev.siding.internal.execution.Attempt;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.execution.SingleAttempt;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Text;
import dev.siding.spi.BackendContext;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Consumes a queue that the user owns. Each job is tried once. */
public final class ForeignSource implements Queue {
  private final BlockingQueue<Job> source;
  private final ExecutionConfig config;
  private final Pool<Job> pool;
  private final AtomicLong ids = new AtomicLong();
  private final ShutdownHook hook = new ShutdownHook(this::close);
  private final Drain drain;

  private ForeignSource(BlockingQueue<Job> source, BackendContext context, int workers) {
    this.source = source;
    this.config = new ExecutionConfig(this, context);
    config.lastAttempt = 1;
    this.pool = new Pool<>(source, this::run, new WorkerThreads(context), workers);
    this.drain = new Drain(List.of(pool));
  }

  public static ForeignSource consume(
      BlockingQueue<Job> source, int workers, @Nullable ErrorHandler handler) {
    Log.start();
    BackendContext context = BackendContext.plain(handler);
    ForeignSource consumer = new ForeignSource(source, context, workers);
    consumer.pool.start();
    consumer.hook.installIfWanted(context.settings());
    return consumer;
  }

  private void run(Job job, Worker worker) {
    long id = ids.incrementAndGet();
    JobOptions options = JobOptions.defaults();
    try {
      options = PushInterceptors.optionsOf(job, options);
      check(options);
    } catch (Throwable refused) {
      config.failures.report(
          new JobFailure(
              Long.toString(id),
              job,
              refused,
              0,
              JobFailure.Next.NOT_RUN,
              Optional.empty(),
              options));
      worker.resetThread();
      return;
    }
    Attempt attempt = new SingleAttempt(config, id, job, options);
    worker.starting(attempt);
    Throwable error = attempt.call();
    Thread.interrupted();
    attempt.conclude(error);
    worker.ended();
    worker.resetThread();
  }

  private void check(JobOptions options) {
    if (options.equals(JobOptions.defaults())) {
      return;
    }
    List<String> unmet = options.names().stream().filter(name -> !honours(name, options)).toList();
    if (!unmet.isEmpty()) {
      throw new UnsupportedOperationException(
          "A ThreadedConsumer runs each job at once, and once, so it does not support the option "
              + String.join(" or ", unmet)
              + ". Take that out of the job's options(), or push the job to a queue from Queues.");
    }
  }

  private boolean honours(String option, JobOptions options) {
    return switch (option) {
      case "meta" -> true;
      case "maxAttempts" -> options.maxAttempts().orElseThrow() == 1;
      case "queue" -> options.queue().equals(JobOptions.DEFAULT_QUEUE);
      case "priority" -> options.priority() == 0 || source instanceof PriorityBlockingQueue<?>;
      case "delay" -> options.delay().orElseThrow().isZero();
      case "at" -> !options.at().orElseThrow().isAfter(SystemClock.now());
      default -> false;
    };
  }

  /** For {@link dev.siding.JobContext#queue}. It never waits, since this may be the only worker. */
  @Override
  public void push(Job job) {
    check(PushInterceptors.optionsOf(job, JobOptions.defaults()));
    if (!source.offer(job)) {
      throw new PushException(
          "The consumer's source is full, so it did not take " + Text.describe(job) + ".");
    }
  }

  @Override
  public void close() {
    config.closing = true;
    pool.stopWhenEmpty();
    if (!drain.await(pool::hasStopped, null)) {
      pool.stopNow();
      drain.interruptRunning(attempt -> true);
    }
    config.failures.flush();
    hook.remove();
  }
}

package dev.siding.internal.threaded;

import dev.siding.ErrorHandler;
import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.internal.Intake;
import dev.siding.internal.Log;
import dev.siding.internal.Setup;
import dev.siding.internal.ShutdownHook;
import dev.siding.internal.Text;
import dev.siding.internal.Untracked;
import dev.siding.internal.engine.Attempt;
import dev.siding.internal.engine.OnlyAttempt;
import dev.siding.internal.engine.Runner;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Consumes a queue that the user owns. Each job is tried once. */
public final class ForeignSource implements Queue {
  private final BlockingQueue<Job> source;
  private final Runner runner;
  private final Pool<Job> pool;
  private final AtomicLong ids = new AtomicLong();
  private final ShutdownHook hook = new ShutdownHook(this::close);
  private final Drain drain;

  private ForeignSource(BlockingQueue<Job> source, Setup setup, int workers) {
    this.source = source;
    this.runner = new Runner(this, setup);
    runner.lastAttempt = 1;
    this.pool = new Pool<>(source, this::run, new Threads(setup), workers);
    this.drain = new Drain(List.of(pool));
  }

  public static ForeignSource consume(
      BlockingQueue<Job> source, int workers, @Nullable ErrorHandler handler) {
    Log.start();
    Setup setup = Setup.plain(handler);
    ForeignSource consumer = new ForeignSource(source, setup, workers);
    consumer.pool.start();
    consumer.hook.installIfWanted(setup.settings());
    return consumer;
  }

  private void run(Job job, Worker worker) {
    Attempt attempt = new OnlyAttempt(runner, ids.incrementAndGet(), job, JobOptions.defaults());
    worker.starting(attempt);
    Throwable error = attempt.call();
    Thread.interrupted();
    attempt.conclude(error);
    worker.ended();
    worker.tidy();
  }

  /** For {@link dev.siding.JobContext#queue}. It never waits, since this may be the only worker. */
  @Override
  public void push(Job job) {
    Untracked.checkNone(this, Intake.optionsOf(job, JobOptions.defaults()));
    if (!source.offer(job)) {
      throw new PushException(
          "The consumer's source is full, so it did not take " + Text.describe(job) + ".");
    }
  }

  @Override
  public void close() {
    runner.closing = true;
    pool.stopWhenEmpty();
    if (!drain.await(pool::hasStopped, null)) {
      pool.stopNow();
      drain.interruptRunning(attempt -> true);
    }
    hook.remove();
  }
}

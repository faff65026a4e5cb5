package dev.siding.internal.worker;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Text;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;

/** A user's own source as its jobs see it, through {@link dev.siding.JobContext#queue}. */
public final class SourceQueue implements Queue {
  private final BlockingQueue<Job> source;
  private final Runnable closeConsumer;

  public SourceQueue(BlockingQueue<Job> source, Runnable closeConsumer) {
    this.source = source;
    this.closeConsumer = closeConsumer;
  }

  /** Refuses options that running a job at once, and once, would not honour. */
  public void check(JobOptions options) {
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

  /** It never waits, since this may be the only worker. */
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
    closeConsumer.run();
  }
}

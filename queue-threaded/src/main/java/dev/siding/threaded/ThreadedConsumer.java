package dev.siding.threaded;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.siding.ErrorHandler;
import dev.siding.Job;
import dev.siding.internal.worker.ForeignSource;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Runs the jobs of any {@link BlockingQueue} on daemon threads, as the threaded backend does. Each
 * is tried once, as soon as it is taken. A job whose {@linkplain Job#options options} ask for
 * anything else is reported as not run.
 */
public final class ThreadedConsumer {
  private final ForeignSource source;

  private ThreadedConsumer(BlockingQueue<Job> source, int workers, @Nullable ErrorHandler handler) {
    checkArgument(workers > 0, "A consumer needs at least one worker, not %s.", workers);
    this.source = ForeignSource.consume(requireNonNull(source, "source"), workers, handler);
  }

  /** Starts one worker, which runs jobs in the source's order and logs their failures. */
  public static ThreadedConsumer start(BlockingQueue<Job> source) {
    return new ThreadedConsumer(source, 1, null);
  }

  /** Starts several workers, which log failures. */
  public static ThreadedConsumer start(BlockingQueue<Job> source, int workers) {
    return new ThreadedConsumer(source, workers, null);
  }

  /** Starts several workers, which send failures to the handler. */
  public static ThreadedConsumer start(
      BlockingQueue<Job> source, int workers, ErrorHandler handler) {
    return new ThreadedConsumer(source, workers, requireNonNull(handler, "handler"));
  }

  /**
   * Runs jobs until the source is empty, then stops the workers. The JVM's exit does the same. If
   * the calling thread is interrupted, so are the running jobs, and the rest stay in the source.
   */
  public void shutdown() {
    source.close();
  }
}

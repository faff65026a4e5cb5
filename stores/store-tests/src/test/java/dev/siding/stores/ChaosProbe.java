package dev.siding.stores;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import java.time.Duration;

/** Checks that work which has nothing to do with a chaos run's faults keeps flowing. */
final class ChaosProbe {
  static final String QUEUE = "probes";

  record Nothing() implements Job {
    @Override
    public void run() {}
  }

  private final Duration maxWait;
  private Duration slowest = Duration.ZERO;
  private int count;

  ChaosProbe(Duration maxWait) {
    this.maxWait = maxWait;
  }

  /** Pushes jobs, each once the one before has run, and throws unless all have run in time. */
  void check(Queue queue, int jobs, String when) {
    Stopwatch all = Stopwatch.createStarted();
    for (int done = 0; done < jobs; done++) {
      Stopwatch one = Stopwatch.createStarted();
      JobHandle job = queue.push(new Nothing(), JobOptions.defaults().queue(QUEUE));
      JobState state = job.await(Comparators.max(Duration.ZERO, maxWait.minus(all.elapsed())));
      if (state != JobState.SUCCEEDED) {
        throw new IllegalStateException(
            "Unrelated work stopped %s: %d of %d jobs ran in %s. %s"
                .formatted(when, done, jobs, all, queue.admin().why(job.id())));
      }
      slowest = Comparators.max(slowest, one.elapsed());
      count++;
    }
  }

  @Override
  public String toString() {
    return "%,d, the slowest in %,d ms".formatted(count, slowest.toMillis());
  }
}

package dev.siding.test;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.inline.TestQueue;
import dev.siding.internal.support.Text;
import java.util.List;
import org.opentest4j.AssertionFailedError;

/**
 * Assertions on the jobs that wait in a {@link TestQueue}, due or not, and a way to run one job.
 * Jobs are compared with {@code equals}. A failure lists what was pushed.
 */
public final class TestKit {
  private TestKit() {}

  /** Asserts that exactly one job equal to this waits. */
  public static void assertQueued(TestQueue queue, Job job) {
    assertQueued(queue, job, JobOptions.defaults());
  }

  /** Asserts that exactly one such job waits with these options, whatever others it has. */
  public static void assertQueued(TestQueue queue, Job job, JobOptions options) {
    Pushed pushed = Pushed.to(queue);
    pushed.expect(1, Text.describe(job) + Pushed.with(options), pushed.waiting(job, options));
  }

  /** Asserts that exactly one job of this type waits, and returns it. */
  @CanIgnoreReturnValue
  public static <T extends Job> T assertQueued(TestQueue queue, Class<T> type) {
    List<T> found = queue.jobs(type);
    Pushed.to(queue).expect(1, type.getSimpleName(), found);
    return found.get(0);
  }

  /** Asserts that these jobs wait, in this push order, and no others. */
  public static void assertQueuedExactly(TestQueue queue, Job... jobs) {
    Pushed pushed = Pushed.to(queue);
    List<Job> expected = List.of(jobs);
    if (!pushed.jobs().equals(expected)) {
      throw new AssertionFailedError(
          pushed.after(
              "Expected exactly these to be queued: "
                  + Lists.transform(expected, Text::describe)
                  + "."),
          expected,
          pushed.jobs());
    }
  }

  /** Asserts that no job equal to this waits. */
  public static void assertNotQueued(TestQueue queue, Job job) {
    Pushed pushed = Pushed.to(queue);
    pushed.expect(0, Text.describe(job), pushed.waiting(job, JobOptions.defaults()));
  }

  /** Asserts that no job of this type waits. */
  public static void assertNotQueued(TestQueue queue, Class<? extends Job> type) {
    Pushed.to(queue).expect(0, type.getSimpleName(), queue.jobs(type));
  }

  /** Asserts that no job waits. */
  public static void assertNothingQueued(TestQueue queue) {
    Pushed.to(queue).expect(0, "job", queue.jobs());
  }

  /**
   * Runs one job once, now, and throws its failure as {@link TestQueue#drain} does.
   *
   * @param services each is offered under those of its classes and interfaces that no other has
   * @return a new queue, in which wait the jobs that it pushed, and itself if it snoozed
   */
  @CanIgnoreReturnValue
  public static TestQueue runJob(Job job, Object... services) {
    return SoloRun.of(job, services);
  }
}

package dev.siding.tests;

import static dev.siding.JobState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.inline.TestQueue;
import org.junit.jupiter.api.Test;

class InterruptAtEachCheckpointTest {
  record Import() implements Job {
    @Override
    public void run() throws Exception {
      JobContext context = JobContext.current();
      StringBuilder log = context.service(StringBuilder.class).append('|');
      context.step("fetch", () -> log.append("fetch"));
      context.step(
          "store",
          () -> {
            for (int row = context.cursor().map(Integer::parseInt).orElse(0); row < 3; row++) {
              log.append(row);
              context.checkpoint(Integer.toString(row + 1));
            }
          });
      log.append("done");
    }
  }

  @Test
  void aJobIsStoppedAndResumedAtEachCheckpointWithoutUsingAnAttemptOrLosingItsCursor() {
    StringBuilder log = new StringBuilder();
    TestQueue queue = new TestQueue().service(StringBuilder.class, log).interruptAtEachCheckpoint();
    JobOptions options = JobOptions.defaults().maxAttempts(1).ordered("file");
    JobHandle first = queue.push(new Import(), options);
    queue.push(new Import(), options);

    queue.drain();

    assertThat(log).hasToString("|fetch|0|1|2||done".repeat(2));
    assertThat(first.state()).isEqualTo(SUCCEEDED);
    assertThat(first.info().errors()).isEmpty();
  }
}

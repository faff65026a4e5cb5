package dev.siding.tests;

import static dev.siding.JobOptions.defaults;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import dev.siding.Job;
import dev.siding.JobState;
import dev.siding.Queue;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Plain jobs and jobs with options reach a worker by different paths, which must not show. */
class ThreadedOrderTest {
  @RegisterExtension final QueueFixture fixture = new QueueFixture();
  private final RunRecorder recorder = new RunRecorder();

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void oneWorkerKeepsPushOrderHoweverJobsArePushedAndWhoeverLooks(long seed) {
    Random random = new Random(seed);
    Queue queue = fixture.queue("workers=1");
    List<Job> jobs = recorder.jobs(20_000);

    for (int next = 0; next < jobs.size(); ) {
      int choice = random.nextInt(100);
      if (choice < 2) {
        queue.push(jobs.get(next++), defaults());
      } else if (choice < 6) {
        queue.admin().count(JobState.READY);
      } else if (choice < 16) {
        int end = Math.min(jobs.size(), next + random.nextInt(40));
        queue.pushAll(jobs.subList(next, end));
        next = end;
      } else if (choice < 20) {
        catchUp(next);
      } else {
        queue.push(jobs.get(next++));
      }
    }
    queue.close();

    assertRanInOrder(jobs.size());
  }

  @Test
  void oneWorkerKeepsPushOrderWhileAnotherThreadLooks() {
    Queue queue = fixture.queue("workers=1");
    AtomicBoolean over = new AtomicBoolean();
    fixture.afterwards(() -> over.set(true));
    Background looker =
        Background.start(
            () -> {
              while (!over.get()) {
                queue.admin().count(JobState.READY);
                LockSupport.parkNanos(20_000);
              }
            });

    int pushed = 0;
    for (List<Job> burst : Lists.partition(recorder.jobs(50_000), 200)) {
      burst.forEach(queue::push);
      pushed += burst.size();
      catchUp(pushed);
    }
    over.set(true);
    looker.finish();

    assertRanInOrder(pushed);
  }

  /** Only a queue that has run empty goes back to the fast path for plain jobs. */
  private void catchUp(int pushed) {
    recorder.awaitRuns(pushed);
  }

  private void assertRanInOrder(int jobs) {
    List<Integer> ran = recorder.ran();
    assertThat(ran.size()).isEqualTo(jobs);
    assertThat(IntStream.range(0, jobs).filter(index -> ran.get(index) != index).limit(10))
        .as("jobs that ran out of order")
        .isEmpty();
  }

  @Test
  void plainJobsHavePriorityZero() {
    Queue queue = fixture.queue("workers=1");
    BlockingJob busy = fixture.occupy(queue);
    queue.push(recorder.job(2));
    queue.pushAll(List.of(recorder.job(3), recorder.job(4)));
    queue.push(recorder.job(6), defaults().priority(1));
    queue.push(recorder.job(1), defaults().priority(-1));
    queue.push(recorder.job(5));
    queue.push(recorder.job(0), defaults().priority(Integer.MIN_VALUE));

    busy.release();
    queue.close();

    assertThat(recorder.ran()).isEqualTo(RunRecorder.upTo(7));
  }

  @Test
  void anUrgentJobOvertakesTheRestOfAListThatHasBegun() {
    Queue queue = fixture.queue("workers=1");
    BlockingJob blocker = fixture.blockingJob();
    queue.pushAll(List.of(recorder.job(0), blocker, recorder.job(2), recorder.job(3)));
    blocker.awaitStarts(1);

    queue.push(recorder.job(1), defaults().priority(-1));
    blocker.release();
    queue.close();

    assertThat(recorder.ran()).isEqualTo(RunRecorder.upTo(4));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLastFreeWorkerRunsAllOfAListWhereverItsSlowJobsStand(boolean throughTheStore) {
    Queue queue = fixture.queue("workers=4");
    List<Job> jobs = new ArrayList<>(recorder.jobs(3_000));
    List.of(1, 1_023, 2_990).forEach(index -> jobs.add(index, fixture.blockingJob()));
    if (throughTheStore) {
      queue.admin().pause("default");
    }

    queue.pushAll(jobs);
    if (throughTheStore) {
      queue.admin().resume("default");
    }

    recorder.awaitRuns(3_000);
    assertThat(ImmutableSet.copyOf(recorder.ran())).hasSize(3_000);
  }
}

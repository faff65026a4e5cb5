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

/** Plain jobs and jobs with options reach a worker by different ways, which must not show. */
class ThreadedOrderTest {
  @RegisterExtension final Rig rig = new Rig();
  private final Tally tally = new Tally();

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void oneWorkerKeepsPushOrderHoweverJobsArePushedAndWhoeverLooks(long seed) {
    Random random = new Random(seed);
    Queue queue = rig.queue("workers=1");
    List<Job> jobs = tally.jobs(20_000);

    for (int next = 0; next < jobs.size(); ) {
      int way = random.nextInt(100);
      if (way < 2) {
        queue.push(jobs.get(next++), defaults());
      } else if (way < 6) {
        queue.admin().count(JobState.READY);
      } else if (way < 16) {
        int end = Math.min(jobs.size(), next + random.nextInt(40));
        queue.pushAll(jobs.subList(next, end));
        next = end;
      } else if (way < 20) {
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
    Queue queue = rig.queue("workers=1");
    AtomicBoolean over = new AtomicBoolean();
    rig.afterwards(() -> over.set(true));
    Background looker =
        Background.start(
            () -> {
              while (!over.get()) {
                queue.admin().count(JobState.READY);
                LockSupport.parkNanos(20_000);
              }
            });

    int pushed = 0;
    for (List<Job> burst : Lists.partition(tally.jobs(50_000), 200)) {
      burst.forEach(queue::push);
      pushed += burst.size();
      catchUp(pushed);
    }
    over.set(true);
    looker.finish();

    assertRanInOrder(pushed);
  }

  /** Only a queue that has run empty goes back to the short way for plain jobs. */
  private void catchUp(int pushed) {
    tally.awaitRuns(pushed);
  }

  private void assertRanInOrder(int jobs) {
    List<Integer> ran = tally.ran();
    assertThat(ran.size()).isEqualTo(jobs);
    assertThat(IntStream.range(0, jobs).filter(turn -> ran.get(turn) != turn).limit(10))
        .as("jobs that missed their turn")
        .isEmpty();
  }

  @Test
  void plainJobsHavePriorityZero() {
    Queue queue = rig.queue("workers=1");
    Gate busy = rig.occupy(queue);
    queue.push(tally.job(2));
    queue.pushAll(List.of(tally.job(3), tally.job(4)));
    queue.push(tally.job(6), defaults().priority(1));
    queue.push(tally.job(1), defaults().priority(-1));
    queue.push(tally.job(5));
    queue.push(tally.job(0), defaults().priority(Integer.MIN_VALUE));

    busy.open();
    queue.close();

    assertThat(tally.ran()).isEqualTo(Tally.upTo(7));
  }

  @Test
  void anUrgentJobOvertakesTheRestOfAListThatHasBegun() {
    Queue queue = rig.queue("workers=1");
    Gate gate = rig.gate();
    queue.pushAll(List.of(tally.job(0), gate, tally.job(2), tally.job(3)));
    gate.awaitArrivals(1);

    queue.push(tally.job(1), defaults().priority(-1));
    gate.open();
    queue.close();

    assertThat(tally.ran()).isEqualTo(Tally.upTo(4));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLastFreeWorkerRunsAllOfAListWhereverItsSlowJobsStand(boolean throughTheStore) {
    Queue queue = rig.queue("workers=4");
    List<Job> jobs = new ArrayList<>(tally.jobs(3_000));
    List.of(1, 1_023, 2_990).forEach(index -> jobs.add(index, rig.gate()));
    if (throughTheStore) {
      queue.admin().pause("default");
    }

    queue.pushAll(jobs);
    if (throughTheStore) {
      queue.admin().resume("default");
    }

    tally.awaitRuns(3_000);
    assertThat(ImmutableSet.copyOf(tally.ran())).hasSize(3_000);
  }
}

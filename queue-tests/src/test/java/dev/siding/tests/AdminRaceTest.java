package dev.siding.tests;

import static dev.siding.JobOptions.defaults;
import static dev.siding.tests.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobFailure;
import dev.siding.JobFailure.Next;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.admin.JobFilter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pushes, cancels, timeouts, reads, pauses and a close, all at once. */
class AdminRaceTest {
  private static final int JOBS = 2_000;
  private static final List<String> QUEUES = List.of("default", "mail");

  private enum Kind {
    BYSTANDER,
    FAILING,
    TO_CANCEL,
    TO_TIME_OUT,
    TO_CANCEL_AND_TIME_OUT
  }

  @RegisterExtension final QueueFixture fixture = new QueueFixture();
  private final List<Probe> taken = new ArrayList<>();
  private final BlockingQueue<Probe> toCancel = new LinkedBlockingQueue<>();
  private final AtomicInteger starts = new AtomicInteger();
  private final AtomicInteger returns = new AtomicInteger();
  private volatile boolean over;

  private final class Probe implements Job {
    final Kind kind;
    final int nanos;
    final AtomicInteger runs = new AtomicInteger();
    volatile String id;
    volatile boolean interrupted;
    volatile boolean cancelled;
    JobHandle handle;

    Probe(Random random) {
      kind =
          random.nextBoolean()
              ? Kind.BYSTANDER
              : Iterables.get(EnumSet.allOf(Kind.class), random.nextInt(Kind.values().length));
      nanos = kind == Kind.BYSTANDER ? random.nextInt(2) : random.nextInt(200_000);
    }

    boolean isToCancel() {
      return kind == Kind.TO_CANCEL || kind == Kind.TO_CANCEL_AND_TIME_OUT;
    }

    @Override
    public JobOptions options() {
      return kind == Kind.TO_TIME_OUT || kind == Kind.TO_CANCEL_AND_TIME_OUT
          ? defaults().timeout(Duration.ofNanos(100_000))
          : defaults();
    }

    @Override
    public void run() {
      starts.incrementAndGet();
      runs.incrementAndGet();
      id = JobContext.current().id();
      if (isToCancel()) {
        toCancel.add(this);
      }
      LockSupport.parkNanos(nanos);
      interrupted = Thread.currentThread().isInterrupted();
      returns.incrementAndGet();
      if (kind == Kind.FAILING) {
        throw new IllegalStateException("out of stamps");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void noInterruptStraysAndEveryJobEndsOneWay(long seed) {
    Random random = new Random(seed);
    Queue queue = fixture.queue("workers=3", "capacity=200", "push-timeout=1m");
    fixture.afterwards(() -> over = true);
    int closeAfter = JOBS / 2 + random.nextInt(JOBS / 4);
    List<Background> meddlers =
        List.of(
            Background.start(() -> push(queue, random)),
            Background.start(() -> cancel(queue.admin())),
            Background.start(() -> lookAndPause(queue.admin(), new Random(-seed))));

    until(() -> starts.get() >= closeAfter || meddlers.get(0).outcome().isDone());
    queue.close();
    int returnedByClose = returns.get();
    over = true;
    meddlers.forEach(Background::finish);

    assertThat(starts)
        .as("jobs begun, against jobs that close() waited for")
        .hasValue(returnedByClose);
    assertThat(taken)
        .filteredOn(probe -> probe.kind == Kind.BYSTANDER || probe.kind == Kind.FAILING)
        .noneMatch(probe -> probe.interrupted);
    Map<Job, JobFailure> reports =
        Maps.uniqueIndex(
            fixture.failures.stream()
                .filter(failure -> failure.next() != Next.STILL_RUNNING)
                .toList(),
            JobFailure::job);
    List<JobState> ends = taken.stream().map(probe -> endOf(probe, reports.get(probe))).toList();
    for (JobState state : JobState.values()) {
      assertThat(queue.admin().count(state))
          .as("%s", state)
          .isEqualTo(Collections.frequency(ends, state));
    }
  }

  /** How the job ended, going by what the user was told. */
  private static JobState endOf(Probe probe, JobFailure report) {
    boolean notRun = report != null && report.next() == Next.NOT_RUN;
    if (probe.cancelled) {
      assertThat(notRun).as("cancelled, and reported as not run").isFalse();
      assertThat(probe.runs).hasValueLessThanOrEqualTo(1);
    } else {
      assertThat(probe.runs).hasValue(notRun ? 0 : 1);
    }
    JobState end =
        probe.cancelled || notRun
            ? JobState.CANCELLED
            : report != null ? JobState.DEAD : JobState.SUCCEEDED;
    if (probe.handle != null) {
      assertThat(probe.handle.state()).isEqualTo(end);
    }
    return end;
  }

  private void push(Queue queue, Random random) {
    while (taken.size() < JOBS) {
      int choice = random.nextInt(10);
      List<Probe> probes =
          Stream.generate(() -> new Probe(random)).limit(choice == 0 ? 8 : 1).toList();
      Probe first = probes.get(0);
      try {
        if (choice == 0) {
          queue.pushAll(probes);
        } else if (choice < 3) {
          first.handle =
              queue.push(
                  first,
                  defaults()
                      .queue(QUEUES.get(choice - 1))
                      .priority(random.nextInt(3) - 1)
                      .delay(Duration.ofMillis(random.nextInt(2))));
          if (first.isToCancel() && random.nextBoolean() && first.handle.cancel()) {
            first.cancelled = true;
          }
        } else {
          queue.push(first);
        }
      } catch (PushException closed) {
        assertThat(closed).hasMessageContaining("closed");
        taken.addAll(probes.subList(0, (int) closed.taken()));
        return;
      }
      taken.addAll(probes);
      // Lets the queue run empty now and then, so that plain jobs take the fast path too.
      LockSupport.parkNanos(random.nextInt(3) == 0 ? 100_000 : 0);
    }
  }

  private void cancel(QueueAdmin admin) {
    while (!over) {
      Probe probe = toCancel.poll();
      if (probe == null) {
        LockSupport.parkNanos(20_000);
      } else if (admin.cancel(probe.id)) {
        probe.cancelled = true;
      }
    }
  }

  private void lookAndPause(QueueAdmin admin, Random random) {
    while (!over) {
      String name = QUEUES.get(random.nextInt(2));
      boolean pausing = random.nextInt(4) == 0;
      if (pausing) {
        admin.pause(name);
      }
      // One queue at a time: a list of all reads each in turn, and a worker may move between.
      assertThat(admin.list(JobFilter.in(JobState.RUNNING).queue(name)).jobs())
          .hasSizeLessThanOrEqualTo(3);
      assertThat(admin.count(JobState.RUNNING)).isLessThanOrEqualTo(3);
      LockSupport.parkNanos(random.nextInt(500_000));
      if (pausing) {
        admin.resume(name);
      }
    }
  }
}

package dev.siding.benchmarks.operations;

import static com.google.common.base.Preconditions.checkState;

import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.admin.JobFilter;
import dev.siding.benchmarks.application.Application;
import dev.siding.benchmarks.application.Backend;
import dev.siding.benchmarks.application.Wiring;
import dev.siding.benchmarks.stored.Sizes;
import dev.siding.fixtures.Relay;
import dev.siding.inline.TestQueue;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An application whose store is filled to a size. Those jobs are in named queues; operations push
 * to the default one, which {@link #tidy} empties.
 */
final class Fixture {
  record Mail(String payload) implements Job {
    @Override
    public void run() {}
  }

  record Bounce() implements Job {
    @Override
    public void run() throws IOException {
      throw new IOException("No such mailbox");
    }
  }

  public record Nightly() implements Job {
    @Override
    public void run() {}
  }

  static final int USUAL_JOBS = Sizes.scaled(10_000);
  static final int USUAL_LIST = Math.max(10, Sizes.scaled(500));
  static final Job JOB = new Mail(Sizes.PAYLOAD);
  static final JobOptions NOW = JobOptions.defaults();
  static final JobOptions LATER = NOW.delay(Duration.ofDays(7));
  static final String SCHEDULE = "nightly";
  static final String HELD = "held";
  static final String BUSY_KEY = "busy";

  /** Null unless the store is behind a delay. */
  final @Nullable Relay relay;

  final Application application;
  final Queue queue;
  final QueueAdmin admin;
  final int jobs;
  final List<Job> list;

  /** A batch of a tenth of the jobs, and its last member. */
  final Batch batch;

  final JobHandle member;
  private int keys;

  Fixture(Backend backend, Function<Wiring, Application> start, int times) throws IOException {
    Map<String, String> settings = new HashMap<>();
    settings.put("siding.error-handler", Wiring.QUIET);
    settings.put("siding.schedule.nightly.job", Nightly.class.getName());
    settings.put("siding.schedule.nightly.cron", "@yearly");
    if (backend == Backend.THREADED) {
      settings.put("siding.capacity", "1000000");
    }
    String store = backend.newStore();
    Duration delay = Operations.delayOf(backend);
    relay = delay == null ? null : Relay.to(store, delay);
    application = start.apply(new Wiring(relay == null ? store : relay.route(store), settings));
    queue = application.queue();
    admin = queue.admin();
    jobs = USUAL_JOBS * times;
    list = Collections.nCopies(USUAL_LIST * times, JOB);
    if (backend == Backend.TEST) {
      test().retryFailures();
    }
    if (backend != Backend.INLINE) {
      admin.pause(HELD);
      fill(1, new Bounce(), NOW.queue("ended").maxAttempts(1));
    }
    fill(2, JOB, NOW.queue("ended"));
    if (backend == Backend.TEST) {
      test().drain();
    }
    while (has("ended", JobState.READY) || has("ended", JobState.RUNNING)) {
      LockSupport.parkNanos(10_000_000);
    }
    fill(3, JOB, NOW.queue(HELD));
    fill(2, JOB, LATER.queue("later"));
    fill(1, JOB, NOW.queue(HELD).ordered(BUSY_KEY));
    List<JobHandle> members = new ArrayList<>();
    batch =
        queue.pushBatch(
            all -> list(jobs / 10).forEach(job -> members.add(all.push(job, NOW.queue(HELD)))));
    member = members.get(members.size() - 1);
  }

  private static List<Job> list(int length) {
    return Collections.nCopies(length, JOB);
  }

  private void fill(int tenths, Job job, JobOptions options) {
    Sizes.inLists(jobs * tenths / 10, length -> push(Collections.nCopies(length, job), options));
  }

  void push(List<Job> some, JobOptions options) {
    queue.pushAtomically(together -> some.forEach(job -> together.push(job, options)));
  }

  int callsInJob() {
    return list.size() / (relay == null ? 10 : Math.min(100, USUAL_LIST));
  }

  TestQueue test() {
    return (TestQueue) queue;
  }

  String newKey() {
    return "key-" + keys++;
  }

  /** Pushes a job, and returns once it has succeeded. */
  JobHandle run(Job job) {
    return succeeded(queue.push(job, NOW));
  }

  JobHandle succeeded(JobHandle job) {
    if (queue instanceof TestQueue test) {
      test.drain();
    }
    checkState(job.await(Duration.ofMinutes(1)) == JobState.SUCCEEDED, "%s failed.", job.id());
    return job;
  }

  /** Removes what an operation pushed, so that the store keeps its size. */
  void tidy() {
    for (boolean found = true; found; ) {
      found = false;
      for (JobState state : JobState.values()) {
        if (has(JobOptions.DEFAULT_QUEUE, state)) {
          admin.deleteAll(pushed(state), total -> {});
          found = true;
        }
      }
    }
  }

  static JobFilter pushed(JobState state) {
    return JobFilter.in(state).queue(JobOptions.DEFAULT_QUEUE);
  }

  private boolean has(String name, JobState state) {
    return !admin.list(JobFilter.in(state).queue(name).limit(1)).jobs().isEmpty();
  }
}

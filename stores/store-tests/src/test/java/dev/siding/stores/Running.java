package dev.siding.stores;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.Queues;
import dev.siding.inline.TestQueue;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;

/** One queue of any backend, what its jobs have said, and the passing of its time. */
final class Running implements AutoCloseable {
  static final JobOptions PLAIN = JobOptions.defaults();
  static final JobOptions LATER = PLAIN.delay(Duration.ofHours(1));

  final Queue queue;
  final QueueAdmin admin;
  final List<String> said = new CopyOnWriteArrayList<>();
  final JobControl control = new JobControl(said::add);
  private final Backend backend;

  record Hopeless() implements Job {
    @Override
    public void run() throws IOException {
      throw new IOException("hopeless");
    }

    @Override
    public boolean givesUpOn(Throwable error) {
      return true;
    }
  }

  Running(Backend backend, Path directory, String... more) {
    this.backend = backend;
    Properties settings = backend.fresh(directory, more);
    settings.putIfAbsent("siding.workers", "4");
    settings.putIfAbsent("siding.shutdown-timeout", "1s");
    queue =
        Queues.builder()
            .properties(settings)
            .service(JobControl.class, control)
            .errorHandler(failure -> {})
            .build();
    if (queue instanceof TestQueue manual) {
      manual.retryFailures();
    }
    admin = queue.admin();
  }

  static Running withShortHistory(Backend backend, Path directory) {
    return new Running(
        backend, directory, "siding.keep-succeeded=1ms", "siding.push-timeout=300ms");
  }

  void until(Callable<Boolean> condition) {
    StoreFixture.patiently()
        .until(
            () -> {
              if (queue instanceof TestQueue manual) {
                manual.advance(Duration.ofMillis(100));
              }
              return condition.call();
            });
  }

  @CanIgnoreReturnValue
  JobHandle until(JobState state, JobHandle job) {
    until(() -> job.state() == state);
    return job;
  }

  /** Returns once every succeeded job that nothing needs has been pruned, of those so far. */
  void outlastHistory() {
    JobHandle marker = until(JobState.SUCCEEDED, queue.push(new Parcel("marker"), PLAIN));
    if (!backend.isStored()) {
      queue.pushAtomically(all -> all.pushAll(Parcel.many(1100)));
    }
    until(() -> queue.find(marker.id()).isEmpty());
  }

  @Override
  public void close() {
    queue.close();
  }
}

package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.common.io.Closer;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.ChildJvm.Signal;
import dev.siding.fixtures.Proxy;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** An application on one store: a queue that only pushes, and the workers that a test starts. */
final class Deployment implements AutoCloseable {
  static final Duration LEASE = Duration.ofSeconds(2);
  static final Duration MAX_WAIT = Duration.ofSeconds(60);

  final Stores store;
  final String url;
  final Queue queue;
  private final Closer closer = Closer.create();

  /** A worker in this process, and what its jobs have said. */
  record Local(Queue queue, JobControl control, List<String> said) {
    void awaitLine(String line) {
      eventually().untilAsserted(() -> assertThat(said).contains(line));
    }
  }

  Deployment(Stores store, Path directory) {
    this(store, store.newUrl(directory));
  }

  Deployment(Stores store, String url) {
    this.store = store;
    this.url = url;
    queue = Queues.load(settings("siding.workers=0"));
    closer.register(queue::close);
  }

  static ConditionFactory eventually() {
    return Awaitility.await()
        .dontCatchUncaughtExceptions()
        .pollInterval(Duration.ofMillis(25))
        .atMost(MAX_WAIT);
  }

  /** Checks that something stays true for this many leases. */
  static void throughout(int leases, ThrowingRunnable check) {
    throughout(LEASE.multipliedBy(leases), check);
  }

  static void throughout(Duration time, ThrowingRunnable check) {
    long end = System.nanoTime() + time.toNanos();
    eventually()
        .until(
            () -> {
              assertThatCode(check::run).doesNotThrowAnyException();
              return System.nanoTime() - end > 0;
            });
  }

  static void assertEnds(JobHandle job, JobState state, int attempts) {
    assertThat(job.await(MAX_WAIT)).isEqualTo(state);
    assertThat(job.info().attempts()).as("attempts").isEqualTo(attempts);
  }

  static void assertSucceedsAtFirstAttempt(JobHandle job) {
    assertEnds(job, JobState.SUCCEEDED, 1);
    assertThat(job.info().errors()).isEmpty();
  }

  Properties settings(String... more) {
    Properties settings =
        Stores.settings(
            url,
            "siding.workers=4",
            "siding.lease=" + LEASE.toSeconds() + "s",
            "siding.shutdown-timeout=1s");
    settings.putAll(Stores.settings(url, more));
    return settings;
  }

  JobHandle push(Job job) {
    return queue.push(job, JobOptions.defaults());
  }

  Local local(String... more) {
    return local(Queues.builder().properties(settings(more)));
  }

  Local local(Queues.Builder builder) {
    List<String> said = new CopyOnWriteArrayList<>();
    JobControl control = new JobControl(said::add);
    Queue worker = builder.service(JobControl.class, control).build();
    closer.register(worker::close);
    return new Local(worker, control, said);
  }

  ChildJvm process(String... more) throws IOException {
    return process(Stores.child(JobControl.class, settings(more)));
  }

  ChildJvm process(ChildJvm.Builder builder) throws IOException {
    ChildJvm child = builder.start();
    closer.register(child::close);
    return child;
  }

  /** A network that can be broken, in front of this store's server. */
  Proxy network() throws IOException {
    return new Proxy(URI.create(url.replace("jdbc:", "")).getPort());
  }

  /** Stops a process. One that froze with SQLite's write lock would stop all the others too. */
  void freeze(ChildJvm worker) throws IOException, SQLException {
    if (store != Stores.SQLITE) {
      worker.signal(Signal.STOP);
      return;
    }
    Connection lock = BreakableStore.lockFile(url);
    try (lock) {
      worker.signal(Signal.STOP);
    }
  }

  @Override
  public void close() throws IOException {
    closer.close();
  }
}

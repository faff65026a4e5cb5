package dev.siding.tests.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Suppliers;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.admin.Activity;
import dev.siding.admin.JobFilter;
import dev.siding.internal.engine.QueueView;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The contract on the threaded backend's jobs that have no row. Asking for a handle gives a job a
 * row, so here a push with default options asks for none.
 */
class PlainPushContractTest extends BackendContract {
  PlainPushContractTest() {
    super("threaded", EnumSet.allOf(Feature.class));
  }

  @Override
  protected Queue open(Queues.Builder builder, Properties settings) {
    return new PlainPushes(super.open(builder, settings));
  }

  /** With the contract's one worker, a child would run after its parent even if it did not wait. */
  @Test
  void theChildOfARunningJobIsBlocked() {
    CompletableFuture<JobState> seen = new CompletableFuture<>();
    try (Queue queue = open(Queues.builder(), new Properties())) {
      queue.push(
          () -> {
            JobOptions afterThis =
                JobOptions.defaults().afterIds(List.of(JobContext.current().id()));
            seen.complete(queue.push(() -> {}, afterThis).state());
          },
          JobOptions.defaults());

      assertThat(seen).succeedsWithin(Duration.ofSeconds(20)).isEqualTo(JobState.BLOCKED);
    }
  }

  @Test
  void activityCountsWhatRanJustBeforeTheFirstLook() {
    CompletableFuture<Boolean> ran = new CompletableFuture<>();
    Properties settings = new Properties();
    settings.setProperty("siding.workers", "1");
    try (Queue queue = open(Queues.builder(), settings)) {
      queue.push(() -> {});
      queue.push(() -> ran.complete(true));
      ran.join();

      await()
          .until(
              () ->
                  queue.admin().activity(Duration.ofMinutes(5)).stream()
                      .mapToLong(Activity::succeeded)
                      .sum(),
              succeeded -> succeeded == 2);
    }
  }

  private static final class PlainPushes extends QueueView {
    private final Queue queue;

    PlainPushes(Queue queue) {
      super(queue, queue);
      this.queue = queue;
    }

    @Override
    public void push(Job job) {
      queue.push(job);
    }

    @Override
    public JobHandle push(Job job, JobOptions options) {
      if (!JobOptions.defaults().equals(options) || !job.options().equals(options)) {
        return queue.push(job, options);
      }
      queue.push(job);
      return new LazyHandle(Suppliers.memoize(() -> lookUp(job)));
    }

    /** A job that changes its state can slip between two lists. */
    private JobHandle lookUp(Job job) {
      return await()
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .until(() -> search(job), Optional::isPresent)
          .orElseThrow();
    }

    private Optional<JobHandle> search(Job job) {
      return Stream.of(JobState.values())
          .flatMap(state -> admin().list(JobFilter.in(state).limit(1000)).jobs().stream())
          .filter(info -> info.arguments().equals(job.toString()))
          .findFirst()
          .flatMap(info -> find(info.id()));
    }

    @Override
    public <T> CompletableFuture<T> submit(Callable<T> work) {
      return queue.submit(work);
    }

    @Override
    public Executor asExecutor() {
      return queue.asExecutor();
    }

    @Override
    public void close() {
      queue.close();
    }
  }

  private record LazyHandle(Supplier<JobHandle> found) implements JobHandle {
    @Override
    public String id() {
      return found.get().id();
    }

    @Override
    public boolean duplicate() {
      return false;
    }

    @Override
    public JobState state() {
      return found.get().state();
    }

    @Override
    public JobInfo info() {
      return found.get().info();
    }

    @Override
    public boolean cancel() {
      return found.get().cancel();
    }

    @Override
    public JobState await(Duration limit) {
      return found.get().await(limit);
    }
  }
}

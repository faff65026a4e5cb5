package dev.siding.internal.bootstrap;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.QueueException;
import dev.siding.internal.config.Setting;
import dev.siding.internal.support.Closing;
import dev.siding.internal.support.FailureReporter;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.Refusal;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Text;
import dev.siding.internal.support.Waits;
import dev.siding.spi.BackendContext;
import dev.siding.spi.HostIntegration;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Stands in front of a user's own backend, so that nothing asked of it is ignored. */
final class CustomQueue implements Queue {
  private final Queue backend;
  private final PushInterceptors interceptors;
  private final HostIntegration host;
  private final ShutdownHook hook = new ShutdownHook(this::close);
  private final Once closing = new Once();
  private final AtomicInteger pushing = new AtomicInteger();

  private CustomQueue(Queue backend, PushInterceptors interceptors, HostIntegration host) {
    this.host = host;
    this.backend = backend;
    this.interceptors = interceptors;
  }

  static Queue around(Queue backend, BackendContext context) {
    // The backend runs jobs by its own means, out of reach of all these.
    List<String> asked = new ArrayList<>();
    if (!context.services().isEmpty()) {
      asked.add("services");
    }
    if (!context.runInterceptors().isEmpty()) {
      asked.add("run interceptors");
    }
    if (!context.listeners().isEmpty()) {
      asked.add("listeners");
    }
    if (context.errorHandler() != null) {
      asked.add("an error handler");
    }
    if (context.dataSource() != null) {
      asked.add("a DataSource");
    }
    if (!context.schedules().isEmpty()) {
      asked.add("schedules");
    }
    if (context.threadFactory() != null) {
      asked.add("a thread factory");
    }
    if (context.settings().find(Setting.MAX_ATTEMPTS).orElse(1) > 1) {
      asked.add(Setting.MAX_ATTEMPTS.key());
    }
    if (!asked.isEmpty()) {
      backend.close();
      throw Refusal.of(backend, String.join(" or ", asked));
    }
    CustomQueue queue =
        new CustomQueue(backend, new PushInterceptors(context.pushInterceptors()), context.host());
    queue.hook.installIfWanted(context.settings());
    return queue;
  }

  @Override
  public void push(Job job) {
    pushOne(job, JobOptions.defaults());
  }

  private void pushOne(Job job, JobOptions options) {
    interceptors.intercept(
        job,
        PushInterceptors.optionsOf(job, options),
        (same, chosen) -> {
          handOver(List.of(Map.entry(job, chosen)), this::forwardEach);
          return job;
        });
  }

  private void forwardEach(List<Map.Entry<Job, JobOptions>> jobs) {
    long taken = 0;
    for (Map.Entry<Job, JobOptions> entry : jobs) {
      try {
        if (entry.getValue().equals(JobOptions.defaults())) {
          backend.push(entry.getKey());
        } else {
          backend.push(entry.getKey(), entry.getValue());
        }
      } catch (PushException refused) {
        throw taken == 0 ? refused : PushInterceptors.partly(taken, refused);
      }
      taken++;
    }
  }

  @Override
  public JobHandle push(Job job, JobOptions options) {
    if (host.transaction() != null) {
      pushOne(job, options);
      return new UntrackedHandle(backend);
    }
    return whileOpen(
        () -> interceptors.intercept(job, PushInterceptors.optionsOf(job, options), backend::push));
  }

  /** A backend that takes no options gets none of a list in which any job has some. */
  @Override
  public void pushAll(Iterable<? extends Job> jobs) {
    List<Map.Entry<Job, JobOptions>> all = new ArrayList<>();
    jobs.forEach(
        job ->
            all.add(
                interceptors.intercept(
                    job, PushInterceptors.optionsOf(job, JobOptions.defaults()), Map::entry)));
    handOver(all, plain -> backend.pushAll(plain.stream().map(Map.Entry::getKey).toList()));
  }

  /** {@code withoutOptions} pushes the jobs if none of them has any. */
  private void handOver(
      List<Map.Entry<Job, JobOptions>> jobs,
      Consumer<List<Map.Entry<Job, JobOptions>>> withoutOptions) {
    boolean none = jobs.stream().allMatch(entry -> entry.getValue().equals(JobOptions.defaults()));
    if (!none && !takesOptions()) {
      jobs.forEach(entry -> UntrackedHandle.checkNone(backend, entry.getValue()));
    }
    Consumer<List<Map.Entry<Job, JobOptions>>> push = none ? withoutOptions : this::forwardEach;
    onceCommitted(
        () -> push.accept(jobs),
        why -> jobs.forEach(entry -> logNotRun("The job " + Text.describe(entry.getKey()), why)));
  }

  private static void logNotRun(String what, QueueException why) {
    Log.error(what + " was not run. " + why.getMessage(), why);
  }

  private void onceCommitted(Runnable push, Consumer<QueueException> inDoubt) {
    host.onceCommitted(
        () ->
            whileOpen(
                () -> {
                  push.run();
                  return true;
                }),
        inDoubt);
  }

  private boolean takesOptions() {
    try {
      return !backend
          .getClass()
          .getMethod("push", Job.class, JobOptions.class)
          .getDeclaringClass()
          .equals(Queue.class);
    } catch (NoSuchMethodException e) {
      throw new LinkageError("Every Queue has push(Job, JobOptions).", e);
    }
  }

  @Override
  public Optional<JobHandle> find(String id) {
    return backend.find(id);
  }

  @Override
  public Queue within(Connection transaction) {
    return new CustomQueue(backend.within(transaction), interceptors, HostIntegration.NONE);
  }

  @Override
  public void pushAtomically(Consumer<Queue> pushes) {
    onceCommitted(() -> backend.pushAtomically(pushes), why -> logNotRun("An atomic push", why));
  }

  @Override
  public Batch pushBatch(Consumer<Batch.Contents> pushes) {
    if (host.transaction() != null) {
      throw Refusal.of(backend, "pushBatch() inside a transaction");
    }
    return whileOpen(() -> backend.pushBatch(pushes));
  }

  @Override
  public Optional<Batch> findBatch(String id) {
    return backend.findBatch(id);
  }

  @Override
  public QueueAdmin admin() {
    return backend.admin();
  }

  @Override
  public <T> CompletableFuture<T> submit(Callable<T> work) {
    return whileOpen(() -> backend.submit(work));
  }

  /** Keeps a push from reaching a backend that has stopped taking jobs off its queue. */
  @CanIgnoreReturnValue
  private <T> T whileOpen(Supplier<T> push) {
    pushing.incrementAndGet();
    try {
      Closing.checkPush(closing.hasBegun(), closing.isDone(), CustomQueue::mayBeBackend);
      return push.get();
    } finally {
      pushing.decrementAndGet();
    }
  }

  /** There is no telling which queues or consumers the backend runs its jobs on. */
  private static boolean mayBeBackend(Queue any) {
    return true;
  }

  @Override
  public void awaitClose() {
    closing.await();
  }

  @Override
  public void close() {
    if (!closing.hasBegun() || !Closing.worksFor(CustomQueue::mayBeBackend)) {
      closing.run(this::closeBackend);
    }
  }

  private void closeBackend() {
    // Bounded, since a backend may run a job inside its push, and that job may be the closer.
    long deadline = SystemClock.nanos() + Duration.ofSeconds(2).toNanos();
    while (pushing.get() > 0 && Waits.pause(deadline)) {}
    try {
      backend.close();
    } finally {
      // The default asExecutor reports there.
      FailureReporter.LOGGED.flush();
      hook.remove();
    }
  }
}

package dev.siding.internal;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.Queue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;

/** Stands in front of a user's own backend, so that nothing asked of it is ignored. */
final class CustomQueue implements Queue {
  private final Queue backend;
  private final Intake intake;
  private final ShutdownHook hook = new ShutdownHook(this::close);
  private final CountDownLatch closed = new CountDownLatch(1);
  private final AtomicBoolean closing = new AtomicBoolean();

  private CustomQueue(Queue backend, Setup setup) {
    this.backend = backend;
    this.intake = new Intake(setup.pushInterceptors());
  }

  static Queue around(Queue backend, Setup setup) {
    // The backend runs jobs by its own means, out of reach of all these.
    List<String> asked = new ArrayList<>();
    if (!setup.services().isEmpty()) {
      asked.add("services");
    }
    if (!setup.runInterceptors().isEmpty()) {
      asked.add("run interceptors");
    }
    if (setup.errorHandler() != null) {
      asked.add("an error handler");
    }
    if (setup.threadFactory() != null) {
      asked.add("a thread factory");
    }
    if (!asked.isEmpty()) {
      backend.close();
      throw Refusal.of(backend, String.join(" or ", asked));
    }
    CustomQueue queue = new CustomQueue(backend, setup);
    queue.hook.installIfWanted(setup.settings());
    return queue;
  }

  @Override
  public void push(Job job) {
    checkOpen();
    intake.intercept(job, JobOptions.defaults(), this::forward);
  }

  private Job forward(Job job, JobOptions options) {
    backend.push(bare(job, options));
    return job;
  }

  @Override
  public void pushAll(Iterable<? extends Job> jobs) {
    checkOpen();
    List<Job> checked = new ArrayList<>();
    jobs.forEach(job -> checked.add(intake.intercept(job, JobOptions.defaults(), this::bare)));
    backend.pushAll(checked);
  }

  private Job bare(Job job, JobOptions options) {
    if (!options.equals(JobOptions.defaults())) {
      throw Refusal.of(backend, "meta");
    }
    return job;
  }

  @Override
  public <T> CompletableFuture<T> submit(Callable<T> work) {
    checkOpen();
    return backend.submit(work);
  }

  private void checkOpen() {
    if (closed.getCount() == 0) {
      throw Intake.closed();
    }
  }

  @Override
  public void awaitClose() {
    Waits.untilClosed(closed);
  }

  @Override
  public void close() {
    if (closing.compareAndSet(false, true)) {
      try {
        backend.close();
      } finally {
        closed.countDown();
        hook.remove();
      }
    }
  }
}

package dev.siding.threaded;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.ErrorHandler;
import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.JobOptions;
import dev.siding.internal.bootstrap.Once;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.bootstrap.ShutdownHook;
import dev.siding.internal.execution.Attempt;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.execution.SingleAttempt;
import dev.siding.internal.submit.Submission;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.worker.ShutdownSteps;
import dev.siding.internal.worker.SourceQueue;
import dev.siding.internal.worker.Worker;
import dev.siding.internal.worker.WorkerGroup;
import dev.siding.internal.worker.WorkerThreads;
import dev.siding.spi.BackendContext;
import dev.siding.spi.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs jobs on threads. Its workers block on a queue, run each job that they take, and outlive
 * whatever it throws. Closing it lets the work in hand finish, and a shutdown hook does that when
 * the JVM exits.
 *
 * <p>Every backend with threads runs its jobs through one of these, on a {@link
 * LinkedBlockingQueue} that it fills. Such a backend retries failures, and may store its jobs.
 *
 * <p>You can also {@linkplain #start(BlockingQueue) start} one on any {@link BlockingQueue} of your
 * own. Each job is then tried once, as soon as it is taken, and one whose {@linkplain Job#options
 * options} ask for anything else is reported as not run.
 */
public final class ThreadedConsumer implements AutoCloseable {
  // A backend's WorkerQueue makes its consumer through ConsumerFactory, and calls the
  // package-private
  // methods. It queues Tasks, which run the users' jobs as Attempts and have the engine record each
  // outcome. On a user's own source, tryOnce takes their place.

  private static final Duration REMINDER = Duration.ofSeconds(5);
  private static final Duration AFTER_INTERRUPT = Duration.ofSeconds(1);
  private static final long LONGEST_CHECK_MILLIS = 32;
  private static final long LONGEST_SOURCE_PAUSE_MILLIS = 500;

  private final ExecutionConfig config;
  private final WorkerThreads threads;
  private final ShutdownSteps shutdownSteps;
  private final @Nullable Duration shutdownTimeout;
  private final ShutdownHook hook = new ShutdownHook(this::close);
  private final List<WorkerGroup> groups = new CopyOnWriteArrayList<>();
  private final Once stopOnce = new Once();
  private final AtomicLong ids = new AtomicLong();

  /** A backend's consumer. With no timeout, closing waits for as long as the jobs take. */
  ThreadedConsumer(
      BackendContext context,
      ExecutionConfig config,
      ShutdownSteps steps,
      @Nullable Duration shutdownTimeout) {
    this.config = config;
    this.threads = new WorkerThreads(context);
    this.shutdownSteps = steps;
    this.shutdownTimeout = shutdownTimeout;
  }

  private ThreadedConsumer(BlockingQueue<Job> source, int workers, @Nullable ErrorHandler handler) {
    checkArgument(workers > 0, "A consumer needs at least one worker, not %s.", workers);
    Log.start();
    BackendContext context = BackendContext.plain(handler);
    SourceQueue queue = new SourceQueue(requireNonNull(source, "source"), this::close);
    config = new ExecutionConfig(queue, context);
    config.retries.setDisabled(true);
    threads = new WorkerThreads(context);
    shutdownSteps = new UntilEmpty();
    shutdownTimeout = null;
    UnaryOperator<Job> asTask = job -> () -> tryOnce(job, queue);
    startWorkers(add(new WorkerGroup(source, workers, asTask)));
    installHook(context.settings());
  }

  /** Starts one worker, which runs jobs in the source's order and logs their failures. */
  public static ThreadedConsumer start(BlockingQueue<Job> source) {
    return new ThreadedConsumer(source, 1, null);
  }

  /** Starts several workers, which log failures. */
  public static ThreadedConsumer start(BlockingQueue<Job> source, int workers) {
    return new ThreadedConsumer(source, workers, null);
  }

  /** Starts several workers, which send failures to the handler. */
  public static ThreadedConsumer start(
      BlockingQueue<Job> source, int workers, ErrorHandler handler) {
    return new ThreadedConsumer(source, workers, requireNonNull(handler, "handler"));
  }

  /** Workers for a backend. Their queue holds {@code Task}s. */
  WorkerGroup addGroup(int size) {
    return add(new WorkerGroup(new LinkedBlockingQueue<>(), size, UnaryOperator.identity()));
  }

  private WorkerGroup add(WorkerGroup group) {
    groups.add(group);
    return group;
  }

  /** Starts the group's workers, unless that has been done. */
  void startWorkers(WorkerGroup group) {
    if (!group.started.get() && group.started.compareAndSet(false, true)) {
      threads.start(
          () -> {
            try {
              for (int i = 0; i < group.size; i++) {
                startWorker(group, null);
              }
            } catch (RuntimeException | Error e) {
              group.stop();
              // Whoever asks next must hear of it too, or would wait for workers that never come.
              group.started.set(false);
              throw e;
            }
          });
    }
  }

  /** Adds a worker that runs this job first. A spare, whose group has size 0, then ends. */
  void addWorker(WorkerGroup group, @Nullable Job first) {
    threads.start(() -> startWorker(group, first));
  }

  private void startWorker(WorkerGroup group, @Nullable Job first) {
    new Worker(config.queue, group, threads, worker -> consume(worker, first)).start();
  }

  void installHook(Settings settings) {
    hook.installIfWanted(settings);
  }

  /** A worker's whole life. */
  private void consume(Worker worker, @Nullable Job first) {
    if (first != null) {
      run(worker, first);
    }
    if (worker.group.size == 0) {
      worker.group.workers.remove(worker);
      return;
    }
    for (Job job = next(worker); job != null; job = next(worker)) {
      run(worker, job);
    }
  }

  /** Blocks for the next job. Null once the worker should end. */
  private @Nullable Job next(Worker worker) {
    WorkerGroup group = worker.group;
    boolean wasInterrupted = false;
    long pauseMillis = 1;
    while (!group.isStopped()) {
      try {
        boolean draining = !group.isOpen();
        Job job = worker.poll();
        if (job == null && !draining) {
          job = worker.take();
        }
        if (pauseMillis > 1) {
          group.failing.set(false);
        }
        return job;
      } catch (Throwable error) {
        // Closing interrupts idle workers. A source that keeps throwing this has failed.
        if (error instanceof InterruptedException && (!wasInterrupted || !group.isOpen())) {
          wasInterrupted = true;
          continue;
        }
        group.logFailureOnce(error);
        if (!group.isOpen() && pauseMillis >= LONGEST_SOURCE_PAUSE_MILLIS) {
          break;
        }
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(pauseMillis));
        pauseMillis = Math.min(pauseMillis * 2, LONGEST_SOURCE_PAUSE_MILLIS);
      }
    }
    return null;
  }

  /** An {@link Attempt} catches what its job throws. Nothing else ends a worker either. */
  private void run(Worker worker, Job job) {
    try {
      worker.run(worker.group.asTask.apply(job));
    } catch (Throwable unexpected) {
      try {
        worker.resetThread();
        Log.error("A worker met an error outside a job, and goes on.", unexpected);
      } catch (Throwable outOfMemory) {
        // There is no way left to say so.
      }
    }
  }

  /** Runs a job of a user's source, and reports its failure. */
  private void tryOnce(Job job, SourceQueue source) {
    Worker worker = Worker.current();
    long id = ids.incrementAndGet();
    JobOptions options = JobOptions.defaults();
    try {
      options = PushInterceptors.optionsOf(job, options);
      source.check(options);
    } catch (Throwable refused) {
      config.report(id, job, options, 0, refused, JobFailure.Next.NOT_RUN);
      worker.resetThread();
      return;
    }
    Attempt attempt = new SingleAttempt(config, id, job, options);
    attempt.conclude(worker.call(attempt));
    worker.resetThread();
  }

  /**
   * Runs jobs until the source is empty, then stops the workers. The JVM's exit does the same. If
   * the calling thread is interrupted, so are the running jobs, and the rest stay in the source.
   */
  public void shutdown() {
    if (stopOnce.isDone() || stopOnce.isRunningHere()) {
      return;
    }
    boolean finished = shutdownSteps.beginShutdown() && awaitWork();
    stopOnce.run(
        () -> {
          shutdownSteps.beforeStop(finished);
          groups.forEach(WorkerGroup::stop);
          if (!finished) {
            interruptRunning();
          }
          shutdownSteps.afterStop();
        });
    config.failures.flush();
    hook.remove();
  }

  /** The same as {@link #shutdown}, for try-with-resources. */
  @Override
  public void close() {
    shutdown();
  }

  void awaitClose() {
    stopOnce.await();
  }

  /** False if the timeout passed or this thread was interrupted first. Keeps the interrupt. */
  private boolean awaitWork() {
    long start = SystemClock.nanos();
    long reminders = 0;
    workers().filter(worker -> worker.thread == Thread.currentThread()).forEach(this::replace);
    for (long millis = 1;
        !shutdownSteps.closeIfIdle();
        millis = Math.min(millis * 2, LONGEST_CHECK_MILLIS)) {
      Duration waited = Duration.ofNanos(SystemClock.nanos() - start);
      if (shutdownTimeout != null && waited.compareTo(shutdownTimeout) >= 0) {
        return false;
      }
      if (waited.dividedBy(REMINDER) > reminders) {
        reminders++;
        logRunning();
      }
      // Only once closing has proved slow, since this reads every stack.
      if (millis == LONGEST_CHECK_MILLIS) {
        replaceExiting();
      }
      try {
        Thread.sleep(millis);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return false;
      }
    }
    return true;
  }

  /** Interrupts the running jobs, gives them a moment, and reports those that go on regardless. */
  private void interruptRunning() {
    replaceExiting();
    busy().forEach(worker -> worker.thread.interrupt());
    long deadline = SystemClock.nanos() + AFTER_INTERRUPT.toNanos();
    for (Worker worker : busy().toList()) {
      Uninterruptibles.joinUninterruptibly(
          worker.thread, deadline - SystemClock.nanos(), TimeUnit.NANOSECONDS);
      worker.abandon(
          shutdownSteps::isLostWithProcess,
          "The job ignored its interrupt, and was still running here when the queue closed.");
    }
  }

  private void replaceExiting() {
    for (Worker worker : busy().filter(Worker::isExiting).toList()) {
      replace(worker);
      // Whoever waits for this work's future would wait for ever.
      worker.abandon(
          attempt -> attempt.job() instanceof Submission<?>,
          "The submitted work called System.exit.");
    }
  }

  /** A worker inside close() or System.exit cannot be waited for, so another does its work. */
  private synchronized void replace(Worker worker) {
    if (!worker.replaced) {
      addWorker(worker.group, worker.sharedTask());
      worker.replaced = true;
    }
  }

  private void logRunning() {
    List<String> running =
        busy()
            .map(Worker::attempt)
            .filter(Objects::nonNull)
            .limit(20)
            .map(String::valueOf)
            .toList();
    if (!running.isEmpty()) {
      Log.urgent("The queue is closing, and still waits for " + String.join("; ", running) + ".");
    }
  }

  boolean isIdle() {
    return busy().findAny().isEmpty();
  }

  private Stream<Worker> busy() {
    return workers().filter(worker -> !worker.hasEnded() && !worker.isIdle());
  }

  private Stream<Worker> workers() {
    return groups.stream().flatMap(group -> group.workers.stream());
  }

  /** On a user's source, each worker ends when it finds that empty. */
  private final class UntilEmpty implements ShutdownSteps {
    @Override
    public boolean beginShutdown() {
      config.closing = true;
      groups.forEach(WorkerGroup::stopWhenEmpty);
      return true;
    }

    @Override
    public boolean closeIfIdle() {
      // Counted first: a replacement is added before the one it replaces is marked.
      long count = workers().count();
      return workers().allMatch(Worker::hasEnded) && workers().count() == count;
    }
  }
}

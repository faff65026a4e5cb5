package dev.siding.inline;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.QueueAdmin;
import dev.siding.QueueException;
import dev.siding.Schedule;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.execution.Attempt;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.lifecycle.BackendPolicy;
import dev.siding.internal.recurring.RecurringJobs;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.Micros;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Text;
import dev.siding.internal.support.Validation;
import dev.siding.spi.BackendContext;
import dev.siding.spi.HostTransaction;
import dev.siding.spi.RecurringJob;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;

/**
 * The production engine with a clock that the test moves. Jobs wait until {@link #drain} or {@link
 * #advance} runs them, on the caller's thread. Only submitted work runs at once.
 */
public final class TestQueue extends SteppedQueue {
  // At one instant, more than this is a runaway: runs that push or snooze, and jobs that they add.
  private static final int MOST_REPEATERS = 200_000;
  private static final int MOST_GROWTH = 500_000;

  private static final int MOST_INSTANTS = 2_000_000;

  /** With queue-json on the class path, jobs make the same round trip as in a store. */
  private static final Optional<Codec.Factory> JSON =
      ServiceLoader.load(Codec.Factory.class, Codec.class.getClassLoader()).findFirst();

  private final AtomicLong now = new AtomicLong();
  private final ReentrantLock advancing = new ReentrantLock();
  private final Stepper stepper;
  private final BackendContext context;
  private final HostTransaction.Ending<String> undo =
      new HostTransaction.Ending<>() {
        @Override
        public void rolledBack(List<String> ids) {
          ids.forEach(admin()::delete);
        }
      };
  private volatile RecurringJobs schedules;
  private volatile boolean retrying;
  private volatile boolean twice;

  /** A queue whose clock starts now. */
  public TestQueue() {
    this(SystemClock.now());
  }

  /** A queue whose clock starts at this time, to the millisecond. */
  public TestQueue(Instant start) {
    this(BackendContext.plain(null), start);
  }

  TestQueue(BackendContext context) {
    this(context, SystemClock.now());
  }

  private TestQueue(BackendContext context, Instant start) {
    checkArgument(
        start.isAfter(Instant.EPOCH.minusNanos(1)),
        "The clock cannot start before 1970, as %s is.",
        start);
    now.set(Micros.of(start.truncatedTo(ChronoUnit.MILLIS)));
    // A failure that is rethrown is not logged as well.
    stepper =
        new Stepper(
            this,
            BackendPolicy.TEST,
            context.aroundRun(this::repeat),
            JSON.map(json -> json.create(context.settings())).orElse(Codec.IN_MEMORY),
            now::get,
            failure -> retrying || context.errorHandler() != null);
    this.context = context;
    schedules = declared(context, stepper);
  }

  private static RecurringJobs declared(BackendContext context, Stepper stepper) {
    RecurringJobs schedules =
        stepper.engine.recurringJobs(stepper.enqueuer, 0, context.schedules());
    schedules.tick();
    return schedules;
  }

  /**
   * Readies the queue for another test: it has no jobs, its clock is at the present, and it runs
   * jobs as a new one does. Its services stay, and so do the schedules that it was made with.
   */
  public void reset() {
    stepper.clear();
    now.set(Micros.of(SystemClock.now().truncatedTo(ChronoUnit.MILLIS)));
    retrying = false;
    twice = false;
    stepper.config.retries.setDisabled(true);
    stepper.config.stopsAtCheckpoints = false;
    schedules = declared(context, stepper);
  }

  /** Pushes a job at each tick that {@link #advance} passes. */
  @CanIgnoreReturnValue
  public TestQueue schedule(String name, Schedule schedule, Job job) {
    schedules.declare(new RecurringJob(name, schedule, job));
    schedules.tick();
    return this;
  }

  /**
   * From now on a job is stopped at each checkpoint and step's end, and resumed, as a deploy may
   * do.
   */
  @CanIgnoreReturnValue
  public TestQueue interruptAtEachCheckpoint() {
    stepper.config.stopsAtCheckpoints = true;
    return this;
  }

  /** Offers an object to jobs, through {@link JobContext#service}. */
  @CanIgnoreReturnValue
  public <T> TestQueue service(Class<T> type, T service) {
    stepper.config.services.put(type, service);
    return this;
  }

  /** From now on a failure is reported and retried as in production, instead of being rethrown. */
  @CanIgnoreReturnValue
  public TestQueue retryFailures() {
    retrying = true;
    stepper.config.retries.setDisabled(false);
    return this;
  }

  /** From now on each job that succeeds runs again at once, as it may after a worker is lost. */
  @CanIgnoreReturnValue
  public TestQueue runEachJobTwice() {
    twice = true;
    return this;
  }

  private void repeat(Job job, Job next) throws Exception {
    next.run();
    if (twice && JobContext.current() instanceof Attempt attempt && attempt.startOver()) {
      next.run();
    }
  }

  /** The jobs that wait, due or not, in push order. */
  public List<Job> jobs() {
    return stepper.store.allWaiting().stream()
        .map(row -> stepper.codec.decode(row.spec()))
        .toList();
  }

  /** Those of {@link #jobs()} that are of this type. */
  public <T extends Job> List<T> jobs(Class<T> type) {
    return jobs().stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** The time on this queue's clock. */
  public Instant now() {
    return Micros.instant(now.get());
  }

  /**
   * Runs every job that is due, and the jobs that those push. A job that fails is dead, and what it
   * threw is rethrown, unless {@link #retryFailures} was called; the other jobs stay.
   */
  public void drain() {
    advance(Duration.ZERO);
  }

  /** Moves the clock on, stopping to {@link #drain} at each time when a job falls due. */
  public void advance(Duration time) {
    Validation.notNegative(time, "The time to advance");
    checkState(
        !advancing.isHeldByCurrentThread(), "A job cannot drain the queue that is running it.");
    advancing.lock();
    try {
      long end = Micros.roundUp(now.get() + Micros.of(time));
      tick();
      runDue();
      for (int instants = 0; now.get() < end; instants++) {
        if (instants == MOST_INSTANTS) {
          throw runaway("Jobs fell due at " + MOST_INSTANTS + " different times in one advance");
        }
        now.set(Math.min(now.get() + Math.min(end - now.get(), tick()), stepper.nextDue()));
        tick();
        runDue();
      }
    } finally {
      advancing.unlock();
    }
  }

  /** Returns the microseconds until the next tick. */
  @CanIgnoreReturnValue
  private long tick() {
    return stepper.config.closing ? Long.MAX_VALUE : schedules.tick();
  }

  private void runDue() {
    long atStart = waiting();
    long before = atStart;
    int repeaters = 0;
    for (Optional<ClaimedJob> next = stepper.next(); next.isPresent(); next = stepper.next()) {
      // The caller's interrupt is kept from the job, and the job's from the caller.
      boolean interrupted = Thread.interrupted();
      stepper.run(next.get());
      stepper.finish(next.get());
      Thread.interrupted();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      if (!retrying) {
        stepper.rethrowFailure(next.get());
      }
      long after = waiting();
      repeaters += after >= before ? 1 : 0;
      before = after;
      if (repeaters > MOST_REPEATERS || after - atStart > MOST_GROWTH) {
        throw runaway(
            "With no time passing, "
                + repeaters
                + " jobs pushed others or snoozed, and "
                + after
                + " now wait");
      }
    }
  }

  private long waiting() {
    return stepper.store.locked(stepper.store::waiting);
  }

  private QueueException runaway(String what) {
    return new QueueException(
        what
            + ", so one of them seems to come back for ever. Give it an end, or a longer delay."
            + " Waiting: "
            + jobs().stream().limit(3).map(Text::describe).collect(Collectors.joining("; ")));
  }

  @Override
  @CanIgnoreReturnValue
  public JobHandle push(Job job, JobOptions options) {
    return stepper.enqueuer.push(job, options);
  }

  /** All or nothing, as on the stored backends. */
  @Override
  public void pushAll(Iterable<? extends Job> jobs) {
    stepper.enqueuer.pushAll(jobs);
  }

  /** A test's own transaction never commits, so jobs show at once, and a rollback removes them. */
  @Override
  void accept(List<NewJob> newJobs) {
    stepper.insert(newJobs);
    HostTransaction open = stepper.host.transaction();
    if (open != null) {
      newJobs.forEach(newJob -> open.atEnd(undo, Long.toString(newJob.id())));
    }
  }

  @Override
  public QueueAdmin admin() {
    return stepper.admin;
  }

  @Override
  Stepper stepper() {
    return stepper;
  }
}

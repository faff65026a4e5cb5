package dev.siding.internal.execution;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.store.Unreadable;
import dev.siding.internal.support.Log;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Runs claimed jobs, on whichever thread calls it. */
public final class JobExecutor {
  private static final int MOST_CLASSES_NAMED = 100;

  private final JobRepository repository;
  private final ExecutionConfig config;
  private final Set<String> missingClasses = ConcurrentHashMap.newKeySet();

  public JobExecutor(JobRepository repository, ExecutionConfig config) {
    this.repository = repository;
    this.config = config;
  }

  /** Leaves the outcome with the claim, too. {@code starting} is shown the attempt first. */
  @CanIgnoreReturnValue
  public Outcome run(ClaimedJob claim, Consumer<Attempt> starting) {
    Job job = repository.codec.decode(claim.row.spec());
    if (job instanceof Unreadable unreadable && unreadable.classMissing()) {
      noteMissingClass(unreadable.type());
      claim.setOutcome(new Outcome.UnknownType());
      return claim.outcome();
    }
    Attempt attempt = new ClaimedAttempt(claim, job);
    if (!claim.begin(attempt)) {
      claim.setOutcome(Outcome.HANDED_BACK);
      return claim.outcome();
    }
    starting.accept(attempt);
    return claim.conclude(attempt.call());
  }

  public RunningJobWriter writerFor(ClaimedJob claim) {
    return new RunningJobWriter(repository, config, claim);
  }

  /** Says so once for each class, since a deploy may bring thousands of such jobs. */
  private void noteMissingClass(String type) {
    if (missingClasses.size() < MOST_CLASSES_NAMED && missingClasses.add(type)) {
      Log.warn(
          "This process has no class "
              + type
              + ", so its jobs wait for a worker that has. If it was renamed, name its successor in"
              + " siding.aliases.");
    }
  }

  private final class ClaimedAttempt extends Attempt {
    private final ClaimedJob claim;
    private final RunningJobWriter writer;

    ClaimedAttempt(ClaimedJob claim, Job job) {
      super(config, claim.row.id(), job, claim.row.options(), claim.row.attempts() + 1);
      this.claim = claim;
      // At once, since several of the job's threads may ask for it.
      this.writer = writerFor(claim);
    }

    @Override
    protected String type() {
      return claim.row.spec().type;
    }

    @Override
    protected long waitedNanos() {
      return (claim.row.started() - claim.row.due()) * 1000 + claim.prefetchedNanos;
    }

    @Override
    protected RunningJobWriter makeWriter() {
      return writer;
    }
  }
}

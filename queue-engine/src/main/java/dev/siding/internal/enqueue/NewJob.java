package dev.siding.internal.enqueue;

import dev.siding.JobOptions;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job on its way into a store. Its id is made first, so that writing it twice stores it once. */
public final class NewJob {
  /** A batch travels with its members as a draft of its own, which becomes no row. */
  enum Role {
    JOB,
    BATCH,
    ON_SUCCESS,
    ON_END
  }

  private final long id;
  private final JobSpec spec;
  Role role = Role.JOB;

  /** The job that had this one's unique key, so that this one was not stored. */
  public volatile @Nullable JobRow duplicateOf;

  /** Set by {@link #keepDecision}. */
  public boolean staysDuplicate;

  /** Whether its push is known to be stored, so that a missing row means a pruned one. */
  public volatile boolean committed;

  public NewJob(long id, JobSpec spec) {
    this.id = id;
    this.spec = spec;
  }

  public long id() {
    return id;
  }

  public boolean isJob() {
    return role != Role.BATCH;
  }

  public JobSpec spec() {
    return spec;
  }

  /** The write may have gone through, so a second try must not decide otherwise. */
  public void keepDecision() {
    staysDuplicate = duplicateOf != null;
  }

  /** For a write that is only now known to have gone through. */
  public void markCommitted() {
    committed = true;
  }

  /** Its first row. */
  public JobRow row(long now, Store store) {
    JobOptions options = spec.options;
    Optional<Instant> at = options.at();
    long due =
        at.isPresent()
            ? dueAt(at.get(), now, store)
            : Micros.later(now, options.delay().orElse(Duration.ZERO));
    return JobRow.fresh(id, spec, now, due);
  }

  /** A time in the past gives no head start on jobs that already wait. */
  public static long dueAt(Instant at, long now, Store store) {
    long due = Micros.of(at) - store.wallOffset();
    return due > now ? Micros.roundUp(due) : now;
  }

  public boolean needsNoDecision() {
    return !spec.coordinated && spec.options.at().isEmpty();
  }
}

package dev.siding.internal.enqueue;

import dev.siding.JobOptions;
import dev.siding.internal.coordination.batches.Batches;
import dev.siding.internal.coordination.unique.UniqueKeys;
import dev.siding.internal.store.JobKind;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.store.Micros;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A job on its way into a store. Its id is made first, so that writing it twice stores it once. */
public final class NewJob {
  /** A batch travels with its members as one of these, which becomes no row. */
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

  public JobKind kind() {
    return JobKind.of(spec.options);
  }

  /** The keys that a push of these may have to wait for, while a caller's transaction has them. */
  public static Set<String> keysOf(List<NewJob> jobs) {
    Set<String> names = Set.of();
    for (NewJob job : jobs) {
      if (job.spec.coordinated) {
        names = names.isEmpty() ? new HashSet<>() : names;
        UniqueKeys.nameOf(job.spec.options).ifPresent(names::add);
        job.spec.options.batch().map(id -> Batches.openKey(id).name()).ifPresent(names::add);
      }
    }
    return names;
  }

  /** Its first row. */
  JobRow row(long now, long wallOffset) {
    JobOptions options = spec.options;
    Optional<Instant> at = options.at();
    long due =
        at.isPresent()
            ? Micros.dueAt(at.get(), now, wallOffset)
            : Micros.later(now, options.delay().orElse(Duration.ZERO));
    return JobRow.fresh(id, spec, now, due);
  }
}

package dev.siding.internal.engine;

import dev.siding.JobOptions;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.Spec;
import dev.siding.internal.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job on its way into a store. Its id is made first, so that writing it twice stores it once. */
public final class Draft {
  /** A batch travels with its members as a draft of its own, which becomes no row. */
  enum Role {
    JOB,
    BATCH,
    ON_SUCCESS,
    ON_END
  }

  private final long id;
  private final Spec spec;
  Role role = Role.JOB;

  /** The job that had this one's unique key, so that this one was not stored. */
  volatile @Nullable Row duplicateOf;

  /** Set by {@link #keepDecision}. */
  boolean staysDuplicate;

  /** Whether its push is known to be stored, so that a missing row means a pruned one. */
  volatile boolean committed;

  public Draft(long id, Spec spec) {
    this.id = id;
    this.spec = spec;
  }

  public long id() {
    return id;
  }

  public boolean isJob() {
    return role != Role.BATCH;
  }

  public Spec spec() {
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
  Row row(long now, Store store) {
    JobOptions options = spec.options;
    Optional<Instant> at = options.at();
    long due =
        at.isPresent()
            ? dueAt(at.get(), now, store)
            : Micros.later(now, options.delay().orElse(Duration.ZERO));
    return Row.fresh(id, spec, now, due);
  }

  /** A time in the past gives no head start on jobs that already wait. */
  static long dueAt(Instant at, long now, Store store) {
    long due = Micros.of(at) - store.wallOffset();
    return due > now ? Micros.roundUp(due) : now;
  }

  boolean needsNoDecision() {
    return !spec.coordinated && spec.options.at().isEmpty();
  }
}

package dev.siding.internal.store;

import dev.siding.JobOptions;
import org.jspecify.annotations.Nullable;

/** The part of a job that is fixed at its push. */
public final class Spec {
  public final String type;

  /** What the {@link Codec} made of the job. */
  public final Object payload;

  public final JobOptions options;

  /** As {@link JobOptions#involvesOthers}. */
  public final boolean coordinated;

  /** What is wrong with the stored row, if it could be read only in part. */
  public final @Nullable String defect;

  /** The last row that this job had, so that its handle outlives it. */
  public volatile @Nullable Row last;

  public Spec(String type, Object payload, JobOptions options) {
    this(type, payload, options, null);
  }

  public Spec(String type, Object payload, JobOptions options, @Nullable String defect) {
    this.defect = defect;
    this.type = type;
    this.payload = payload;
    this.options = options;
    this.coordinated = options.involvesOthers();
  }
}

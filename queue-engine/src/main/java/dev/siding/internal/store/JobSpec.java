package dev.siding.internal.store;

import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.internal.support.Parent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a job that is fixed at its push. */
public final class JobSpec {
  public final String type;

  /** What the {@link Codec} made of the job. */
  public final Object payload;

  public final JobOptions options;

  /** Whether its kind is {@link JobKind#COORDINATED}. */
  public final boolean coordinated;

  /** What is wrong with the stored row, if it could be read only in part. */
  public final @Nullable String defect;

  /** The size of a payload that was not read, where changing the row may rewrite it. */
  public int unreadBytes;

  /** The records that the job had when memory forgot it, for its handle. */
  public volatile List<JobRecord> lastRecords = List.of();

  private volatile @Nullable JobRow last;
  private volatile @Nullable Parent parent;

  public JobSpec(String type, Object payload, JobOptions options) {
    this(type, payload, options, null);
  }

  public JobSpec(String type, Object payload, JobOptions options, @Nullable String defect) {
    this.defect = defect;
    this.type = type;
    this.payload = payload;
    this.options = options;
    this.coordinated = JobKind.of(options) == JobKind.COORDINATED;
  }

  /** The last row that this job is known to have had, so that its handle outlives it. */
  public @Nullable JobRow last() {
    return last;
  }

  public void remember(JobRow row) {
    last = row;
    tellChildren();
  }

  /** How the options of jobs that run after this one know it. */
  public synchronized Parent asParent() {
    Parent made = parent == null ? new Parent() : parent;
    parent = made;
    tellChildren();
    return made;
  }

  private void tellChildren() {
    Parent known = parent;
    JobRow row = last;
    if (known != null && row != null && row.state() == JobState.SUCCEEDED) {
      known.succeeded = true;
    }
  }
}

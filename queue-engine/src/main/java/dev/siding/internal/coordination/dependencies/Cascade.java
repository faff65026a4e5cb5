package dev.siding.internal.coordination.dependencies;

import dev.siding.JobState;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The passing on of a job's end to those of its children whose ids come after one. */
public record Cascade(long parent, boolean succeeded, long after) {
  private static final String RELEASE = "release/";
  private static final String CANCEL = "cancel/";

  Cascade(JobRow ended) {
    this(ended.id(), ended.state() == JobState.SUCCEEDED, 0);
  }

  /** Leaves these for later transactions. */
  static void defer(UnitOfWork unit, List<Cascade> cascades) {
    Map<String, Long> pieces = new HashMap<>();
    cascades.forEach(one -> pieces.put((one.succeeded ? RELEASE : CANCEL) + one.parent, one.after));
    unit.defer(pieces);
  }

  /** One that was deferred. */
  public static Cascade of(KeyRecord key) {
    String name = key.name();
    return new Cascade(
        Long.parseLong(name.substring(name.lastIndexOf('/') + 1)),
        name.startsWith(UnitOfWork.DEFERRED + RELEASE),
        key.counter());
  }

  /** The key that exists while this job's cancellation is being passed on. */
  public static String cancelKey(long job) {
    return UnitOfWork.DEFERRED + CANCEL + job;
  }
}

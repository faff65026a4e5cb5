package dev.siding.internal.support;

import com.google.common.collect.ForwardingSet;
import dev.siding.JobOptions;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a job's options know of a job that it runs after. A handle outlives its job's row, so a
 * parent that was named by one may be pruned before its child is pushed.
 */
public final class Parent {
  /** A parent that was named by its id alone, and so must be in the store. */
  public static final Parent BY_ID = new Parent();

  /** Whether its handle has seen it succeed. */
  public volatile boolean succeeded;

  /** A handle of Siding's own. */
  public interface Source {
    Parent asParent();
  }

  /** What {@link JobOptions#afterIds()} returns. */
  public static final class Ids extends ForwardingSet<String> {
    private final Map<String, Parent> parents;

    public Ids(Map<String, Parent> parents) {
      this.parents = parents;
    }

    @Override
    protected Set<String> delegate() {
      return parents.keySet();
    }
  }

  /** Empty unless these options were given that job's handle. */
  @SuppressWarnings("ReferenceEquality") // All parents are equal.
  public static Optional<Parent> byHandle(JobOptions options, String id) {
    return Optional.ofNullable(options.afterIds() instanceof Ids ids ? ids.parents.get(id) : null)
        .filter(parent -> parent != BY_ID);
  }

  /** Options are equal if they name the same parents, in whichever way. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Parent;
  }

  @Override
  public int hashCode() {
    return 1;
  }

  @Override
  public String toString() {
    return "true";
  }
}

package dev.siding.internal.coordination.unique;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.internal.coordination.limits.Limit;
import dev.siding.internal.lifecycle.Coordinator;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.RowLock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Unique and coalescing pushes. A key names the job that has it, and that job's row says whether it
 * still does. So a worker never has to wait for a key that a caller's transaction holds.
 */
public final class UniqueKeys {
  public static final String UNIQUE = Coordinator.KEY_PREFIX + "unique/";
  public static final String COALESCE = Coordinator.KEY_PREFIX + "coalesce/";

  private UniqueKeys() {}

  public static Optional<String> nameOf(JobOptions options) {
    return options.unique().map(UNIQUE::concat).or(() -> options.coalesce().map(COALESCE::concat));
  }

  /** No other job can stand in for a run that must follow certain jobs, or count in a batch. */
  public static Optional<String> nameAtPush(JobOptions options) {
    return nameOf(options)
        .filter(
            name ->
                name.startsWith(UNIQUE)
                    || (options.afterIds().isEmpty() && options.batch().isEmpty()));
  }

  public static boolean isUniqueKey(String name) {
    return name.startsWith(UNIQUE) || name.startsWith(COALESCE);
  }

  private static boolean holds(JobRow row, String name) {
    // A job that was claimed and handed back has all of its work still to do.
    boolean unstarted =
        row.claim() == 0
            || (row.state() == JobState.READY
                && row.attempts() == 0
                && !row.notes().saved().containsKey(Notes.RESUMES));
    return name.startsWith(UNIQUE) ? !row.state().hasEnded() : row.isWaiting() && unstarted;
  }

  /** Takes each key for a job, unless another has it. Returns those others. */
  public static Map<String, JobRow> take(
      UnitOfWork unit, Map<String, Long> wanted, boolean inCallersTransaction) {
    List<KeyRecord> taken =
        unit.tx.insertKeysIfAbsent(
            wanted.entrySet().stream()
                .map(entry -> key(entry.getKey(), entry.getValue()))
                .toList());
    Map<Long, JobRow> rows =
        Maps.uniqueIndex(
            unit.tx.rows(taken.stream().map(KeyRecord::counter).distinct().toList(), RowLock.NONE),
            JobRow::id);
    Map<String, JobRow> holders = new HashMap<>();
    List<KeyRecord> overwritten = new ArrayList<>();
    for (KeyRecord key : taken) {
      long id = requireNonNull(wanted.get(key.name()));
      JobRow row = rows.get(key.counter());
      if (row != null
          && row.id() != id
          && holds(row, key.name())
          && (!inCallersTransaction || outlastsCommit(unit, row, key.name()))) {
        holders.put(key.name(), row);
      } else {
        overwritten.add(key(key.name(), id));
      }
    }
    unit.tx.putKeys(overwritten);
    return holders;
  }

  /**
   * A coalesced job must not start before the caller commits, or it would miss the caller's
   * changes. Locking its row sees to that, unless workers need that row to let other jobs go on.
   */
  private static boolean outlastsCommit(UnitOfWork unit, JobRow row, String name) {
    return name.startsWith(UNIQUE)
        || ((row.state() == JobState.READY
                || (row.state() == JobState.SCHEDULED && Limit.of(row.options()).isEmpty()))
            && unit.tx.rows(List.of(row.id()), RowLock.SKIP_LOCKED).stream()
                .anyMatch(locked -> holds(locked, name)));
  }

  public static void release(UnitOfWork unit, List<JobRow> ended) {
    List<KeyRecord> keys = new ArrayList<>();
    ended.forEach(row -> nameOf(row.options()).ifPresent(name -> keys.add(key(name, row.id()))));
    unit.tx.tryDeleteKeys(keys);
  }

  /** Drops keys that their jobs could not, because a caller held them just then. */
  public static int sweep(UnitOfWork unit, List<KeyRecord> keys) {
    Set<Long> live =
        unit.idsWhere(
            keys.stream().map(KeyRecord::counter).distinct().toList(),
            row -> !row.state().hasEnded());
    return unit.tx
        .tryDeleteKeys(keys.stream().filter(key -> !live.contains(key.counter())).toList())
        .size();
  }

  private static KeyRecord key(String name, long id) {
    return new KeyRecord(name, id, 0, "");
  }
}

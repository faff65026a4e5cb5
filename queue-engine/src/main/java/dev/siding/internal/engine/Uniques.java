package dev.siding.internal.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Unique and coalescing pushes. A key names the job that has it, and that job's row says whether it
 * still does. So a worker never has to wait for a key that a caller's transaction holds.
 */
final class Uniques {
  static final String UNIQUE = Upkeep.PREFIX + "unique/";
  static final String COALESCE = Upkeep.PREFIX + "coalesce/";

  private Uniques() {}

  static Optional<String> nameOf(JobOptions options) {
    return options.unique().map(UNIQUE::concat).or(() -> options.coalesce().map(COALESCE::concat));
  }

  /** No other job can stand in for a run that must follow certain jobs, or count in a batch. */
  private static Optional<String> nameAtPush(Draft draft) {
    JobOptions options = draft.spec().options;
    return nameOf(options)
        .filter(
            name ->
                name.startsWith(UNIQUE)
                    || (options.afterIds().isEmpty() && options.batch().isEmpty()));
  }

  private static boolean holds(Row row, String name) {
    // A job that was claimed and handed back has all of its work still to do.
    boolean unstarted =
        row.claim() == 0
            || (row.state() == JobState.READY
                && row.attempts() == 0
                && !row.notes().saved().containsKey(Notes.RESUMES));
    return name.startsWith(UNIQUE) ? !row.state().hasEnded() : row.isWaiting() && unstarted;
  }

  /** Notes that a job would not do all of its work again, so that no push coalesces with it. */
  static Notes resuming(Row row, Notes notes) {
    return row.options().coalesce().isPresent() ? notes.withSaved(Notes.RESUMES, "true") : notes;
  }

  /** Gives each draft its key, or marks it as a duplicate of the job that has it. */
  static void take(Ledger ledger, List<Draft> drafts, boolean inCallersTransaction) {
    Map<String, Draft> firsts = new TreeMap<>();
    for (Draft draft : drafts) {
      Optional<String> name = nameAtPush(draft);
      if (name.isPresent() && !draft.staysDuplicate) {
        draft.duplicateOf = null;
        firsts.putIfAbsent(name.get(), draft);
      }
    }
    if (firsts.isEmpty()) {
      return;
    }
    Map<String, Row> holders =
        take(ledger, Maps.transformValues(firsts, Draft::id), inCallersTransaction);
    for (Draft draft : drafts) {
      String name = nameAtPush(draft).orElse(null);
      if (name != null && !draft.staysDuplicate) {
        Draft first = requireNonNull(firsts.get(name));
        draft.duplicateOf =
            holders.containsKey(name)
                ? holders.get(name)
                : first.id() == draft.id() ? null : first.row(ledger.now, ledger.engine.store);
      }
    }
  }

  /** Takes each key for a job, unless another has it. Returns those others. */
  static Map<String, Row> take(
      Ledger ledger, Map<String, Long> wanted, boolean inCallersTransaction) {
    List<Key> taken =
        ledger.tx.takeKeys(
            wanted.entrySet().stream()
                .map(entry -> key(entry.getKey(), entry.getValue()))
                .toList());
    Map<Long, Row> rows =
        Maps.uniqueIndex(
            ledger.tx.peek(taken.stream().map(Key::counter).distinct().toList()), Row::id);
    Map<String, Row> holders = new HashMap<>();
    List<Key> overwritten = new ArrayList<>();
    for (Key key : taken) {
      long id = requireNonNull(wanted.get(key.name()));
      Row row = rows.get(key.counter());
      if (row != null
          && row.id() != id
          && holds(row, key.name())
          && (!inCallersTransaction || outlastsCommit(ledger, row, key.name()))) {
        holders.put(key.name(), row);
      } else {
        overwritten.add(key(key.name(), id));
      }
    }
    ledger.tx.putKeys(overwritten);
    return holders;
  }

  /**
   * A coalesced job must not start before the caller commits, or it would miss the caller's
   * changes. Locking its row sees to that, unless workers need that row to let other jobs go on.
   */
  private static boolean outlastsCommit(Ledger ledger, Row row, String name) {
    return name.startsWith(UNIQUE)
        || ((row.state() == JobState.READY
                || (row.state() == JobState.SCHEDULED && Pass.of(row.options()).isEmpty()))
            && ledger.tx.tryLock(List.of(row.id())).stream()
                .anyMatch(locked -> holds(locked, name)));
  }

  static void release(Ledger ledger, List<Row> ended) {
    List<Key> keys = new ArrayList<>();
    ended.forEach(row -> nameOf(row.options()).ifPresent(name -> keys.add(key(name, row.id()))));
    ledger.tx.dropKeys(keys);
  }

  /** Drops keys that their jobs could not, because a caller held them just then. */
  static int sweep(Ledger ledger, List<Key> keys) {
    Set<Long> live =
        ledger.idsWhere(
            keys.stream().map(Key::counter).distinct().toList(), row -> !row.state().hasEnded());
    return ledger
        .tx
        .dropKeys(keys.stream().filter(key -> !live.contains(key.counter())).toList())
        .size();
  }

  private static Key key(String name, long id) {
    return new Key(name, id, 0, "");
  }
}

package dev.siding.internal.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.StoreException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What follows from a committed change, and was too much for its transaction or met a caller's
 * lock. Each piece is a key, which any process can take up.
 */
public final class PendingWork {
  private static final String PREFIX = "pending/";
  private static final String RELEASE = PREFIX + "release/";
  private static final String CANCEL = PREFIX + "cancel/";
  private static final int PAGE = 200;

  private final Engine engine;

  PendingWork(Engine engine) {
    this.engine = engine;
  }

  /** Leaves the rest of a job's dependents. */
  static void leave(Ledger ledger, List<Dependencies.Cascade> cascades) {
    put(
        ledger,
        Lists.transform(
            cascades,
            cascade ->
                new Key(
                    (cascade.succeeded() ? RELEASE : CANCEL) + cascade.parent(),
                    cascade.after(),
                    0,
                    "")));
  }

  /** Has a batch's key or a limit's, which this transaction has locked, looked at again. */
  static void leave(Ledger ledger, String key) {
    put(ledger, List.of(new Key(PREFIX + key, 0, 0, "")));
  }

  private static void put(Ledger ledger, List<Key> keys) {
    if (!keys.isEmpty()) {
      Map<String, Key> byName = new TreeMap<>();
      keys.forEach(key -> byName.put(key.name(), key));
      ledger.tx.putKeys(List.copyOf(byName.values()));
      ledger.left =
          ImmutableMap.<String, Key>builder().putAll(ledger.left).putAll(byName).buildKeepingLast();
    }
  }

  /** The key that exists while this job's cancellation is being passed on. */
  static String cancelOf(long job) {
    return CANCEL + job;
  }

  /** What a pass over all the pending work came to. */
  public enum Progress {
    /** There was none. */
    NONE,
    /** All of it waits for locks. */
    BLOCKED,
    MADE
  }

  /** Gives each piece one transaction, which it may share with others. */
  public Progress step() {
    Catalog catalog = engine.store.catalog();
    Progress progress = Progress.NONE;
    for (List<Key> keys = catalog.keys(PREFIX, "", PAGE);
        !keys.isEmpty();
        keys =
            keys.size() < PAGE
                ? List.of()
                : catalog.keys(PREFIX, keys.get(PAGE - 1).name(), PAGE)) {
      boolean moved = !isSame(resume(keys), keys);
      progress = moved || progress == Progress.MADE ? Progress.MADE : Progress.BLOCKED;
    }
    return progress;
  }

  /** Does these pieces and all that follow from them, but for those that wait for locks. */
  void finish(List<Key> pieces) {
    Deque<Key> todo = new ArrayDeque<>(pieces);
    try {
      while (!todo.isEmpty()) {
        List<Key> page =
            Stream.generate(todo::remove).limit(Math.min(PAGE, todo.size())).distinct().toList();
        List<Key> left = resume(page);
        if (!isSame(left, page)) {
          todo.addAll(left);
        }
      }
    } catch (StoreException e) {
      // The change itself is committed, and a worker finds the rest.
    }
  }

  private static boolean isSame(List<Key> some, List<Key> others) {
    return Set.copyOf(some).equals(Set.copyOf(others));
  }

  /** Returns what is left of these pieces after one transaction. */
  private List<Key> resume(List<Key> page) {
    long start = System.nanoTime();
    List<Key> left = engine.writePiece(ledger -> resume(ledger, page));
    // Where one lock guards the whole store, others get their turn at it.
    LockSupport.parkNanos((System.nanoTime() - start) / 2);
    return left;
  }

  private static void resume(Ledger ledger, List<Key> page) {
    Map<Boolean, List<Key>> ofKeys =
        page.stream()
            .collect(
                Collectors.partitioningBy(key -> key.name().startsWith(PREFIX + Upkeep.PREFIX)));
    List<Key> keys = requireNonNull(ofKeys.get(true));
    Coordination coordination = ledger.coordination();
    if (!keys.isEmpty()) {
      List<String> names = Lists.transform(keys, key -> key.name().substring(PREFIX.length()));
      // Locked first, as by the transactions that write these keys.
      ledger.lockKeys(names);
      ledger.tx.dropKeys(keys);
      coordination.gates.mend(names.stream().filter(Pass::isGate).toList());
      names.stream().filter(name -> !Pass.isGate(name)).forEach(coordination.batches::touch);
    }
    List<Key> cascades = requireNonNull(ofKeys.get(false));
    // One that another process has taken, or moved on, is passed over.
    Set<String> taken = Set.copyOf(ledger.tx.dropKeys(cascades));
    coordination.dependencies.resume(
        cascades.stream()
            .filter(key -> taken.contains(key.name()))
            .map(PendingWork::cascade)
            .toList());
  }

  private static Dependencies.Cascade cascade(Key key) {
    String name = key.name();
    return new Dependencies.Cascade(
        Long.parseLong(name.substring(name.lastIndexOf('/') + 1)),
        name.startsWith(RELEASE),
        key.counter());
  }
}

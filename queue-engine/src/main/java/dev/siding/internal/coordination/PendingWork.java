package dev.siding.internal.coordination;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.siding.internal.coordination.dependencies.Dependencies;
import dev.siding.internal.coordination.limits.Limit;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.maintenance.OrphanKeyCleaner;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.SystemClock;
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

  public PendingWork(Engine engine) {
    this.engine = engine;
  }

  /** Leaves the rest of a job's dependents. */
  public static void leave(UnitOfWork unit, List<Dependencies.Cascade> cascades) {
    put(
        unit,
        Lists.transform(
            cascades,
            cascade ->
                new KeyRecord(
                    (cascade.succeeded() ? RELEASE : CANCEL) + cascade.parent(),
                    cascade.after(),
                    0,
                    "")));
  }

  /** Has a batch's key or a limit's, which this transaction has locked, looked at again. */
  public static void leave(UnitOfWork unit, String key) {
    put(unit, List.of(new KeyRecord(PREFIX + key, 0, 0, "")));
  }

  private static void put(UnitOfWork unit, List<KeyRecord> keys) {
    if (!keys.isEmpty()) {
      Map<String, KeyRecord> byName = new TreeMap<>();
      keys.forEach(key -> byName.put(key.name(), key));
      unit.tx.putKeys(List.copyOf(byName.values()));
      unit.left =
          ImmutableMap.<String, KeyRecord>builder()
              .putAll(unit.left)
              .putAll(byName)
              .buildKeepingLast();
    }
  }

  /** The key that exists while this job's cancellation is being passed on. */
  public static String cancelOf(long job) {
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
    StoreReader reader = engine.store.reader();
    Progress progress = Progress.NONE;
    for (List<KeyRecord> keys = reader.keys(PREFIX, "", PAGE);
        !keys.isEmpty();
        keys =
            keys.size() < PAGE ? List.of() : reader.keys(PREFIX, keys.get(PAGE - 1).name(), PAGE)) {
      boolean moved = !isSame(resume(keys), keys);
      progress = moved || progress == Progress.MADE ? Progress.MADE : Progress.BLOCKED;
    }
    return progress;
  }

  /** Does these pieces and all that follow from them, but for those that wait for locks. */
  public void finish(List<KeyRecord> pieces) {
    Deque<KeyRecord> todo = new ArrayDeque<>(pieces);
    try {
      while (!todo.isEmpty()) {
        List<KeyRecord> page =
            Stream.generate(todo::remove).limit(Math.min(PAGE, todo.size())).distinct().toList();
        List<KeyRecord> left = resume(page);
        if (!isSame(left, page)) {
          todo.addAll(left);
        }
      }
    } catch (StoreException e) {
      // The change itself is committed, and a worker finds the rest.
    }
  }

  private static boolean isSame(List<KeyRecord> some, List<KeyRecord> others) {
    return Set.copyOf(some).equals(Set.copyOf(others));
  }

  /** Returns what is left of these pieces after one transaction. */
  private List<KeyRecord> resume(List<KeyRecord> page) {
    long start = SystemClock.nanos();
    List<KeyRecord> left = engine.writePiece(unit -> resume(unit, page));
    // Where one lock guards the whole store, others get their turn at it.
    LockSupport.parkNanos((SystemClock.nanos() - start) / 2);
    return left;
  }

  private static void resume(UnitOfWork unit, List<KeyRecord> page) {
    Map<Boolean, List<KeyRecord>> ofKeys =
        page.stream()
            .collect(
                Collectors.partitioningBy(
                    key -> key.name().startsWith(PREFIX + OrphanKeyCleaner.PREFIX)));
    List<KeyRecord> keys = requireNonNull(ofKeys.get(true));
    Coordination coordination = unit.coordination();
    if (!keys.isEmpty()) {
      List<String> names = Lists.transform(keys, key -> key.name().substring(PREFIX.length()));
      // Locked first, as by the transactions that write these keys.
      unit.lockKeys(names);
      unit.tx.tryDeleteKeys(keys);
      coordination.limiters.recheck(names.stream().filter(Limit::isLimiterKey).toList());
      names.stream().filter(name -> !Limit.isLimiterKey(name)).forEach(coordination.batches::touch);
    }
    List<KeyRecord> cascades = requireNonNull(ofKeys.get(false));
    // One that another process has taken, or moved on, is passed over.
    Set<String> taken = Set.copyOf(unit.tx.tryDeleteKeys(cascades));
    coordination.dependencies.resume(
        cascades.stream()
            .filter(key -> taken.contains(key.name()))
            .map(PendingWork::cascade)
            .toList());
  }

  private static Dependencies.Cascade cascade(KeyRecord key) {
    String name = key.name();
    return new Dependencies.Cascade(
        Long.parseLong(name.substring(name.lastIndexOf('/') + 1)),
        name.startsWith(RELEASE),
        key.counter());
  }
}

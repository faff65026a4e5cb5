package dev.siding.internal.coordination;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.siding.internal.coordination.dependencies.Cascade;
import dev.siding.internal.coordination.limits.Limit;
import dev.siding.internal.lifecycle.Coordinator;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Pager;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.support.SystemClock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Does what follows from a committed change, and was too much for its transaction or met a caller's
 * lock. Each piece is a key, so it survives a crash and any process can take it up.
 */
public final class PendingWork {
  private static final String PREFIX = UnitOfWork.DEFERRED;
  private static final int PAGE = 200;

  /** What a pass over all the pending work came to. */
  public enum Progress {
    /** There was none. */
    NONE,
    /** All of it waits for locks. */
    BLOCKED,
    MADE
  }

  private final JobRepository repository;
  private final BooleanSupplier handOver;

  /** {@code handOver} asks another thread to call {@link #step}, and says whether one will. */
  public PendingWork(JobRepository repository, BooleanSupplier handOver) {
    this.repository = repository;
    this.handOver = handOver;
  }

  /** Has these pieces done, on this thread unless another takes them. */
  public void schedule(List<KeyRecord> pieces) {
    if (!handOver.getAsBoolean()) {
      finish(pieces);
    }
  }

  /** One transaction, for a caller who is to see all that follows from it. */
  public <T> T writeAndFinish(Function<UnitOfWork, T> work) {
    return repository.write(
        work,
        pieces -> {
          finish(pieces);
          schedule(pieces);
        });
  }

  /** Gives each piece one transaction, which it may share with others. */
  public Progress step() {
    Progress progress = Progress.NONE;
    Pager<KeyRecord> pager = Pager.ofKeys(repository.reader(), PREFIX, PAGE);
    do {
      List<KeyRecord> page = pager.next();
      if (!page.isEmpty()) {
        boolean moved = !isSame(resume(page), page);
        progress = moved || progress == Progress.MADE ? Progress.MADE : Progress.BLOCKED;
      }
    } while (pager.hasMore());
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
    List<KeyRecord> left = new ArrayList<>();
    repository.write(
        unit -> {
          resume(unit, page);
          return true;
        },
        left::addAll);
    // Where one lock guards the whole store, others get their turn at it.
    LockSupport.parkNanos((SystemClock.nanos() - start) / 2);
    return left;
  }

  private static void resume(UnitOfWork unit, List<KeyRecord> page) {
    Map<Boolean, List<KeyRecord>> ofKeys =
        page.stream()
            .collect(
                Collectors.partitioningBy(
                    key -> key.name().startsWith(PREFIX + Coordinator.KEY_PREFIX)));
    List<KeyRecord> keys = requireNonNull(ofKeys.get(true));
    Coordination coordination = Coordination.of(unit);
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
        cascades.stream().filter(key -> taken.contains(key.name())).map(Cascade::of).toList());
  }
}

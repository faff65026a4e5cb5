package dev.siding.internal.lifecycle;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Notifications;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.StoreReader;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The engine's way into a store: its reads, and transactions that each have a {@link UnitOfWork}.
 */
public final class JobRepository {
  private static final int TRIES_BEFORE_DEFERRING = 5;
  private static final int MOST_TRIES = 50;

  public final Store store;
  public final Codec codec;
  public final BackendPolicy policy;
  public final History history;
  public final CompletionWaiters completions = new CompletionWaiters();
  public final KeyWaits keyWaits = new KeyWaits();

  final Function<UnitOfWork, Coordinator> coordinators;
  private final Runnable beforeRead;
  private final Consumer<List<KeyRecord>> onDeferred;
  private volatile Store.Listener listener = new Notifications();

  /**
   * @param beforeRead gives rows to any jobs that have none
   * @param onDeferred is given, after a commit, the work that it {@linkplain UnitOfWork#defer left}
   */
  public JobRepository(
      Store store,
      Codec codec,
      BackendPolicy policy,
      History history,
      Function<UnitOfWork, Coordinator> coordinators,
      Runnable beforeRead,
      Consumer<List<KeyRecord>> onDeferred) {
    this.store = store;
    this.codec = codec;
    this.policy = policy;
    this.history = history;
    this.coordinators = coordinators;
    this.beforeRead = beforeRead;
    this.onDeferred = onDeferred;
  }

  /** Has the listener told of the work that this process's writes make. */
  public void listen(Store.Listener only) {
    listener = only;
    store.listen(only);
  }

  public Store.Listener listener() {
    return listener;
  }

  public StoreReader reader() {
    return store.reader();
  }

  /** As {@link #reader}, once every job has a row. */
  @CanIgnoreReturnValue
  public StoreReader readerOfAll() {
    beforeRead.run();
    return store.reader();
  }

  public long wallOffset() {
    return store.wallOffset();
  }

  /** One transaction, with all that follows from its changes. The work may be run again. */
  @CanIgnoreReturnValue
  public <T> T write(Function<UnitOfWork, T> work) {
    return write(work, onDeferred);
  }

  /** As {@link #write(Function)}, for a caller who sees to the deferred work. */
  @CanIgnoreReturnValue
  public <T> T write(Function<UnitOfWork, T> work, Consumer<List<KeyRecord>> ifDeferred) {
    UnitOfWork[] last = new UnitOfWork[1];
    for (int tries = 1; ; tries++) {
      boolean defers = tries > TRIES_BEFORE_DEFERRING;
      try {
        T result =
            store.write(
                tx -> {
                  last[0] = new UnitOfWork(tx, this, last[0], defers);
                  return last[0].complete(work);
                });
        last[0].committed(ifDeferred);
        return result;
      } catch (LockConflict e) {
        if (tries == MOST_TRIES) {
          throw new StoreException(
              StoreException.Kind.BUSY,
              "Another transaction keeps holding a job that this one must change.",
              null);
        }
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(tries * 1_000_000L));
      }
    }
  }

  /** As {@link #write(Function)}, for work with no result. */
  public void run(Consumer<UnitOfWork> work) {
    write(returning(work));
  }

  /**
   * Runs work once, in the caller's transaction. Nobody is notified, since it has not committed.
   */
  public void runWithin(Connection transaction, Consumer<UnitOfWork> work) {
    store.within(
        transaction, tx -> new UnitOfWork(tx, this, null, false).complete(returning(work)));
  }

  private static Function<UnitOfWork, Boolean> returning(Consumer<UnitOfWork> work) {
    return unit -> {
      work.accept(unit);
      return true;
    };
  }
}

package dev.siding.internal.store;

import java.sql.Connection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where jobs are kept. A store has rows in ordered partitions, records, keys and lists, and applies
 * the changes that the engine decides. Its times are microseconds since 1970, on its own clock.
 * StoreContract tests all that a store must do. The default methods are optional.
 */
public interface Store {
  /** Is told where there may be work. It is a hint, and may be lost or come twice. */
  interface Listener {
    /** A queue has a job that is due at this time; {@link #NOW} for one that is ready. */
    void onJobAvailable(String queue, long due);

    /** Something else changed, or a notification may have been missed. */
    void onChange();
  }

  long NOW = 0;

  /**
   * Reads, decides and applies, as one atomic step. A store may run the work again, so it must
   * change nothing else. A shared store undoes work that throws. Memory does not, so decide before
   * writing.
   */
  <T> T write(Function<Transaction, T> work);

  StoreReader reader();

  /** For a store whose claims can miss a job, to have it looked for again. */
  default void listen(Listener listener) {}

  /** What to add to this store's time to get the wall clock's, for a store that keeps its own. */
  default long wallOffset() {
    return 0;
  }

  /**
   * Inserts rows in one round trip, with the store's time added to theirs.
   *
   * @param transaction a caller's, or null to commit at once
   * @return false if it did nothing, so that the rows must go through {@link #write}
   */
  default boolean append(List<JobRow> rows, @Nullable Connection transaction) {
    return false;
  }

  /** As {@link #write}, in the caller's transaction. The work runs once. */
  default <T> T within(Connection transaction, Function<Transaction, T> work) {
    throw new UnsupportedOperationException("This store cannot join a transaction.");
  }

  /**
   * Waits until no push of this id that has reached the store can still turn out to be committed.
   * Throws if that takes too long. A caller's transaction does not count.
   */
  default void awaitPush(long id) {}

  /** False if the store answers, but takes no writes. */
  default boolean isWritable() {
    return true;
  }

  /** What in the store itself is slowing the queue, in sentences. */
  default List<String> trouble() {
    return List.of();
  }

  /** Whether history should give way, to make room for new jobs. */
  default boolean isHistoryTooLarge() {
    return false;
  }
}

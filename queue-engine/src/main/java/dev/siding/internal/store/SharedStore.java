package dev.siding.internal.store;

import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A store that outlives this process and is shared with others. It fails with {@link
 * StoreException}.
 */
public interface SharedStore extends Store, AutoCloseable {
  /** A worker process's own connection, for which nothing else competes. */
  interface Heartbeat extends AutoCloseable {
    /** Writes the key with the store's time. Returns that time, and the keys with this prefix. */
    StoreReader.Snapshot renew(KeyRecord key, String keyPrefix);

    /** Waits a short while for what others {@linkplain #publish published}. "" is any change. */
    List<String> await(Duration longest);

    @Override
    void close();
  }

  /**
   * A number that nobody has had before, and that is at least the store's time in seconds since
   * {@code since}.
   */
  long reserveBlock(Instant since);

  /**
   * Inserts rows with no transaction of its own, adding the store's time to theirs, if it can do
   * that in one step. In a caller's transaction it announces nothing.
   *
   * @return false if it did nothing
   */
  boolean append(List<JobRow> rows, @Nullable Connection transaction);

  /** As {@link #write}, in the caller's transaction. The work runs once, and announces nothing. */
  <T> T within(Connection transaction, Function<Transaction, T> work);

  /** Refuses a connection that {@link #within} cannot use. */
  void checkWithin(Connection transaction);

  /**
   * Waits until no push of this id that has reached the store can still turn out to be committed.
   * Throws if that takes too long. A caller's transaction does not count.
   */
  default void awaitPush(long id) {}

  /** False if the store answers, but takes no writes. */
  default boolean isWritable() {
    return true;
  }

  /** The ids of the running rows, by worker. */
  Map<Long, List<Long>> runningByWorker();

  /** The version of each of these rows that exists. */
  Map<Long, Integer> versions(Collection<Long> ids);

  Heartbeat openHeartbeat(Duration renewalTimeout);

  /** What in the store itself is slowing the queue, in sentences. */
  default List<String> trouble() {
    return List.of();
  }

  /** Whether history should give way, to make room for new jobs. */
  default boolean isHistoryTooLarge() {
    return false;
  }

  /** Whether {@link #publish} reaches anyone. */
  boolean publishes();

  /** Sends a hint of under 8,000 bytes to every process that watches. */
  void publish(String message);

  /** Whether two large transactions are quicker side by side than one after the other. */
  boolean writesInParallel();

  /** How often to look for work in case a hint was lost. */
  Duration pollInterval();

  @Override
  void close();
}

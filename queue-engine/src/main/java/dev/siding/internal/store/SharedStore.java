package dev.siding.internal.store;

import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * A store that outlives this process and is shared with others. It fails with {@link
 * StoreException}.
 */
public interface SharedStore extends Store, AutoCloseable {
  /**
   * How a store is best used.
   *
   * @param publishes whether {@link #publish} reaches anyone
   * @param writesInParallel whether two large transactions are quicker side by side
   * @param pollInterval how often to look for work, in case a notification was lost
   */
  record Traits(boolean publishes, boolean writesInParallel, Duration pollInterval) {}

  /** A worker process's own connection, for which nothing else competes. */
  interface Heartbeat extends AutoCloseable {
    /**
     * Writes the key with the store's time. Returns that time, and the keys with this prefix, this
     * one included.
     */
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

  /** Refuses a connection that {@link #within} cannot use. */
  void checkWithin(Connection transaction);

  /** The ids of the running rows, by worker. */
  Map<Long, List<Long>> runningByWorker();

  /** The version of each of these rows that exists. */
  Map<Long, Integer> versions(Collection<Long> ids);

  Heartbeat openHeartbeat(Duration renewalTimeout);

  /** Sends a hint of under 8,000 bytes to every process that has a heartbeat. */
  void publish(String message);

  Traits traits();

  @Override
  void close();
}

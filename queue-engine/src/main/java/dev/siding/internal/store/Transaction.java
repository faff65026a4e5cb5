package dev.siding.internal.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The operations that the engine's rules are made of. Later ones see what earlier ones wrote. */
public interface Transaction {
  /**
   * With a queue's name, a key that closes its line. The engine hands back what is claimed from
   * such a line; a store whose claims others can see before the commit must take nothing from it.
   */
  String PAUSE_PREFIX = "pause/";

  /** One time for the whole transaction. */
  long now();

  void insert(List<JobRow> rows);

  /**
   * Takes up to so many rows from the front of each queue's ready line, and makes each {@linkplain
   * Row#claimed claimed}. Passes over rows that another transaction holds.
   */
  List<JobRow> claim(Map<String, Integer> shares, long worker);

  /** After a {@link #claim} from this queue, whether it may have left ready rows there. */
  boolean mayHaveReady(String queue);

  /** Those of these rows that exist. Only {@link #claim} need read a row's payload. */
  List<JobRow> peek(Collection<Long> ids);

  /** As {@link #peek}, and nobody else changes them until this transaction ends. */
  List<JobRow> lock(Collection<Long> ids);

  /** As {@link #lock}, but passes over rows that another transaction holds. */
  List<JobRow> tryLock(Collection<Long> ids);

  /**
   * Locks a line's first rows after a place, up to a time. Passes over those that another holds.
   * Not for ready lines.
   */
  List<JobRow> lockFirst(QueuePartition partition, Cursor after, long until, int limit);

  /**
   * Writes each row over its previous version, held by the same worker.
   *
   * @return the ids of the rows that had moved on, and so were left alone
   */
  @CanIgnoreReturnValue
  List<Long> apply(List<JobRow> changed);

  /** Removes locked rows, with their records. */
  void delete(List<JobRow> rows);

  /** Writes records of jobs whose rows this transaction has locked or written. */
  void putRecords(List<JobRecord> records);

  /** Those of these keys that exist. */
  List<KeyRecord> findKeys(Collection<String> names);

  /**
   * Keeps other transactions from locking these names, whether or not there are such keys, until
   * this one ends. It may hold up some that want other names. Not for a caller's transaction.
   *
   * @return those that exist; empty if told not to wait, and another transaction holds one
   */
  Optional<List<KeyRecord>> lockKeys(Collection<String> names, boolean wait);

  /**
   * Inserts each key unless there is one of its name, and holds just those names, waiting if need
   * be. The keys come in order of name, and have no time. Only a caller's transaction waits long;
   * any other fails as {@link StoreException.Kind#HELD}.
   *
   * @return those that were there already
   */
  List<KeyRecord> insertKeysIfAbsent(List<KeyRecord> keys);

  /**
   * Deletes those keys whose counters match, and returns their names. Passes over any that another
   * holds.
   */
  @CanIgnoreReturnValue
  List<String> tryDeleteKeys(List<KeyRecord> keys);

  /** For each link given, up to so many that come after it on its list. */
  List<ListEntry> entries(Map<ListEntry, Integer> after);

  /** Adds links, unless they are there already. */
  void addEntries(List<ListEntry> links);

  void removeEntries(List<ListEntry> links);

  /** Writes keys, whether or not they exist. */
  void putKeys(List<KeyRecord> keys);

  void deleteKeys(Collection<String> names);

  /** Has {@link Store.Listener#heard} called in every process, as a hint. */
  void announce(String queue, long due);

  /** Has {@link Store.Listener#heardOfChange} called in every process, as a hint. */
  void announceChange();
}

package dev.siding.internal.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The operations that the engine's rules are made of. Later ones see what earlier ones wrote. Each
 * accepts an empty collection, and its results are in no order unless one is stated. Locking may
 * wait, fail as {@link StoreException.Kind#BUSY}, or make the work run again.
 */
public interface Transaction {
  /**
   * With a queue's name, the key that pauses it. A shared store claims nothing from such a queue.
   */
  String PAUSE_PREFIX = "pause/";

  /**
   * What {@link #lock} found.
   *
   * @param listed any of the entries' rows that it has locked as well, to save a round trip
   */
  record Locked(
      List<JobRow> rows, List<KeyRecord> keys, List<ListEntry> entries, List<JobRow> listed) {}

  /** One time for the whole transaction. */
  long now();

  /**
   * A shared store is given only rows that were never claimed, at version 0. Repeating an insert
   * fails there as {@link StoreException.Kind#DUPLICATE}; it need check only the first id.
   */
  void insert(List<JobRow> rows);

  /**
   * Takes up to so many of each queue's first ready rows, and makes each {@linkplain JobRow#claimed
   * claimed}. Returns them in that order, with payloads. Passes over rows that another transaction
   * has locked. A store may commit here, so only {@link #mayHaveReady} may follow.
   */
  List<JobRow> claim(Map<String, Integer> shares, long worker);

  /** After a {@link #claim} from this queue, whether it may have left ready rows there. */
  boolean mayHaveReady(String queue);

  /** Those of these rows that exist. Their payloads need not be read. */
  List<JobRow> rows(Collection<Long> ids, RowLock lock);

  /**
   * Locks a partition's first rows after a cursor, up to and including a time. Passes over those
   * that another has locked, and need not see this transaction's own writes. Not for ready rows.
   */
  List<JobRow> lockFirst(QueuePartition partition, Cursor after, long until, int limit);

  /**
   * Writes each row over its previous version, claimed by the same worker, and needs no lock. It
   * writes state, at, due, attempts, notes and version. The other columns come as they were read,
   * so a store may write them or not, but never the payload, or options that it could not read.
   *
   * @return the ids of the rows that had moved on or gone, and so were left alone
   */
  @CanIgnoreReturnValue
  List<Long> apply(List<JobRow> changed);

  /** Removes locked rows, with their records. List entries stay. */
  void delete(List<JobRow> rows);

  /** Writes records of jobs whose rows this transaction has locked or written. Versions stay. */
  void putRecords(List<JobRecord> records);

  /** Those of these keys that exist. */
  List<KeyRecord> findKeys(Collection<String> names);

  /**
   * Keeps other transactions from locking these names, whether or not there are such keys, until
   * this one ends. It may hold up some that want other names, and need not keep out one that writes
   * without locking. Not for a caller's transaction.
   *
   * @return those that exist; empty if told not to wait, and another transaction has locked one
   */
  Optional<List<KeyRecord>> lockKeys(Collection<String> names, boolean wait);

  /**
   * Does three things in this order, which a store across a network does in one round trip. It
   * locks those rows that nobody else has. It locks the keys, waiting if need be. And it reads so
   * many of the first entries on the list of each key's name.
   */
  default Locked lock(Collection<Long> ids, Map<String, Integer> keys) {
    return new Locked(
        rows(ids, RowLock.SKIP_LOCKED),
        lockKeys(keys.keySet(), true).orElseThrow(),
        entries(ListEntry.starts(keys)),
        List.of());
  }

  /**
   * Inserts each key unless there is one of its name, and locks just those names, waiting if need
   * be. The keys come in order of name, and have no time. Only a caller's transaction waits long;
   * any other fails as {@link StoreException.Kind#KEY_LOCKED}.
   *
   * @return those that were there already, which keep their counters and text
   */
  List<KeyRecord> insertKeysIfAbsent(List<KeyRecord> keys);

  /**
   * Deletes those keys whose counters match, and returns their names. Passes over any that another
   * has locked, and never undoes another's {@link #putKeys}.
   */
  @CanIgnoreReturnValue
  List<String> tryDeleteKeys(List<KeyRecord> keys);

  /** Writes keys, whether or not they exist. */
  void putKeys(List<KeyRecord> keys);

  void deleteKeys(Collection<String> names);

  /** For each entry given, one to a list, up to so many that come after it, in order. */
  List<ListEntry> entries(Map<ListEntry, Integer> after);

  /** Adds entries, unless they are there already. */
  void addEntries(List<ListEntry> entries);

  /** Removes those of these entries that exist. */
  void removeEntries(List<ListEntry> entries);
}

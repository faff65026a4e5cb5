package dev.siding.internal.store;

import dev.siding.JobState;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads that lock nothing and decide nothing: for people, and for hints of where work is. */
public interface StoreReader {
  /** A {@link #page} has about this much of each payload. */
  int LISTED_PAYLOAD = 16_384;

  /** A partition that has rows, and the time of its first, which if ready is the most urgent. */
  record Head(QueuePartition partition, long at) {}

  record Snapshot(long now, List<Head> heads, List<KeyRecord> keys) {}

  /** The store's time. */
  long now();

  /** In one read: the time, the partitions in these states, and the keys whose names start so. */
  Snapshot snapshot(Set<JobState> states, String keyPrefix);

  Optional<JobRow> find(long id);

  /**
   * A partition's rows that come after a cursor, or with {@code backwards} before it, the nearest
   * first. The cursor's own row need not exist, and is left out.
   */
  List<JobRow> page(QueuePartition partition, Cursor from, boolean backwards, int limit);

  /** The keys whose names start so, by character code, from after a name or else from the first. */
  List<KeyRecord> keys(String prefix, String after, int limit);

  List<KeyRecord> findKeys(Collection<String> names);

  /** The entries that come after this one on its list. */
  List<ListEntry> entries(ListEntry after, int limit);

  /** These jobs' records of these kinds, in no order. */
  List<JobRecord> records(Collection<Long> jobs, Set<JobRecord.Kind> kinds);

  long count(JobState state);

  /** How many rows each of these partitions has, up to the cap, in their order. */
  List<Long> count(List<QueuePartition> partitions, int cap);
}

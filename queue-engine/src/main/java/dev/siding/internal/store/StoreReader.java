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

  /** A line that has rows, and the time of its first. */
  record Head(QueuePartition partition, long at) {}

  record Snapshot(long now, List<Head> heads, List<KeyRecord> keys) {}

  /** The store's time. */
  long now();

  /** In one look: the time, the lines in these states, and the keys whose names start so. */
  Snapshot snapshot(Set<JobState> states, String keyPrefix);

  Optional<JobRow> find(long id);

  /** A line's rows that come after a place, or with {@code backwards}, before it. */
  List<JobRow> page(QueuePartition partition, Cursor from, boolean backwards, int limit);

  /** The keys whose names start so, in order, from after one of them or else from the first. */
  List<KeyRecord> keys(String prefix, String after, int limit);

  List<KeyRecord> findKeys(Collection<String> names);

  /** The links that come after this one on its list. */
  List<ListEntry> entries(ListEntry after, int limit);

  /** These jobs' records of these kinds, in no order. */
  List<JobRecord> records(Collection<Long> jobs, Set<JobRecord.Kind> kinds);

  long count(JobState state);

  long count(QueuePartition partition, int cap);
}

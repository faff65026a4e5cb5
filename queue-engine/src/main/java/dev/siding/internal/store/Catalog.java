package dev.siding.internal.store;

import dev.siding.JobState;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads that lock nothing and decide nothing: for people, and for hints of where work is. */
public interface Catalog {
  /** A {@link #page} has about this much of each payload. */
  int LISTED_PAYLOAD = 16_384;

  /** A line that has rows, and the time of its first. */
  record Head(Line line, long at) {}

  record Survey(long now, List<Head> heads, List<Key> keys) {}

  /** The store's time. */
  long now();

  /** In one look: the time, the lines in these states, and the keys whose names start so. */
  Survey survey(Set<JobState> states, String keyPrefix);

  Optional<Row> find(long id);

  /** A line's rows that come after a place, or with {@code backwards}, before it. */
  List<Row> page(Line line, Place from, boolean backwards, int limit);

  /** The keys whose names start so, in order, from after one of them or else from the first. */
  List<Key> keys(String prefix, String after, int limit);

  List<Key> findKeys(Collection<String> names);

  /** The links that come after this one on its list. */
  List<Link> links(Link after, int limit);

  /** These jobs' records of these kinds, in no order. */
  List<JobRecord> records(Collection<Long> jobs, Set<JobRecord.Kind> kinds);

  long count(JobState state);

  long count(Line line, int cap);
}

package dev.siding.internal.store;

import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.Map;

/**
 * A job's id on a named list, such as those that wait for a key. A list goes by order, then by id.
 */
public record ListEntry(String name, long order, long id) implements Comparable<ListEntry> {
  /** Comes before every entry of this list. */
  public static ListEntry start(String name) {
    return new ListEntry(name, Long.MIN_VALUE, Long.MIN_VALUE);
  }

  /** The start of each list of which some entries are wanted, with how many. */
  public static Map<ListEntry, Integer> starts(Map<String, Integer> wanted) {
    Map<ListEntry, Integer> starts = new HashMap<>();
    Maps.filterValues(wanted, count -> count > 0)
        .forEach((name, count) -> starts.put(start(name), count));
    return starts;
  }

  @Override
  public int compareTo(ListEntry other) {
    return order != other.order ? Long.compare(order, other.order) : Long.compare(id, other.id);
  }
}

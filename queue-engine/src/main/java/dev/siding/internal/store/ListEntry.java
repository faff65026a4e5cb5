package dev.siding.internal.store;

/**
 * A job's id on a named list, such as those that wait for a key. A list goes by order, then by id.
 */
public record ListEntry(String name, long order, long id) implements Comparable<ListEntry> {
  /** Comes before every entry of this list. */
  public static ListEntry start(String name) {
    return new ListEntry(name, Long.MIN_VALUE, Long.MIN_VALUE);
  }

  @Override
  public int compareTo(ListEntry other) {
    return order != other.order ? Long.compare(order, other.order) : Long.compare(id, other.id);
  }
}

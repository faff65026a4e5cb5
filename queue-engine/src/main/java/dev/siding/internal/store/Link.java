package dev.siding.internal.store;

/** A job's place on a named list, apart from its row's line. A list is in order, then by id. */
public record Link(String name, long order, long id) implements Comparable<Link> {
  /** Comes before every link on this list. */
  public static Link start(String name) {
    return new Link(name, Long.MIN_VALUE, Long.MIN_VALUE);
  }

  @Override
  public int compareTo(Link other) {
    return order != other.order ? Long.compare(order, other.order) : Long.compare(id, other.id);
  }
}

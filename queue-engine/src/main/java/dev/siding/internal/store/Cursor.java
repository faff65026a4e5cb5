package dev.siding.internal.store;

/** Where a row stands in its partition. */
public record Cursor(int rank, long at, long id) implements Comparable<Cursor> {
  public static final Cursor FIRST = new Cursor(Integer.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE);
  public static final Cursor LAST = new Cursor(Integer.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);

  @Override
  public int compareTo(Cursor other) {
    if (rank != other.rank) {
      return Integer.compare(rank, other.rank);
    }
    return at != other.at ? Long.compare(at, other.at) : Long.compare(id, other.id);
  }
}

package dev.siding.internal.store;

/** Where a row stands in its line. */
public record Place(int rank, long at, long id) implements Comparable<Place> {
  public static final Place FRONT = new Place(Integer.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE);
  public static final Place BACK = new Place(Integer.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);

  @Override
  public int compareTo(Place other) {
    if (rank != other.rank) {
      return Integer.compare(rank, other.rank);
    }
    return at != other.at ? Long.compare(at, other.at) : Long.compare(id, other.id);
  }
}

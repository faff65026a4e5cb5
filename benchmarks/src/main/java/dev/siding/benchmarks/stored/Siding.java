package dev.siding.benchmarks.stored;

/** Siding on a SQL store. */
class Siding extends SidingOnStore {
  // States, as the store numbers them.
  private static final int BLOCKED = 1;
  static final int READY = 2;

  final Database database;

  Siding(String url) {
    super(url);
    database = new Database(url);
  }

  @Override
  public boolean hasUnfinished() {
    return hasUnfinishedFrom(BLOCKED);
  }

  /** Newest first, since a count would read every dead index entry before it saw a live one. */
  final boolean hasUnfinishedFrom(int state) {
    return database.finds(
        """
        SELECT 1 FROM siding_jobs WHERE state BETWEEN %d AND 3
        ORDER BY state DESC, queue DESC, rank DESC, at DESC LIMIT 1
        """
            .formatted(state));
  }

  @Override
  public void close() {
    super.close();
    database.close();
  }
}

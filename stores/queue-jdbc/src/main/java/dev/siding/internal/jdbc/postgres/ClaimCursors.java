package dev.siding.internal.jdbc.postgres;

import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.support.SharedTimer;
import dev.siding.internal.support.SystemClock;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Where to start each queue's claims.
 *
 * <p>Claimed rows stay in the index until a vacuum, which an old snapshot can hold up for hours.
 * When stepping over them has become slow, claims go on from where the last one ended. A regular
 * scan from the start of the queue finds late commits, returned jobs and more urgent ones.
 */
final class ClaimCursors {
  /** With fewer claimed, a slow scan is noise. */
  private static final long ENOUGH_TO_MATTER = 5000;

  private static final long SLOW_NANOS = 1_000_000;

  /** Scans from the start take one part in this many of the time. */
  private static final int SCAN_SHARE = 20;

  /** After a quick scan, claims begin at the start for this long without another. */
  private static final long QUICK_FOR_NANOS = 2_000_000;

  private static final String FIRST_READY =
      """
      SELECT rank, at, id FROM siding_jobs
      WHERE state = 2 AND queue = ? AND state >= 0
      ORDER BY rank, at, id LIMIT 1
      """;

  private static final class Position {
    Cursor cursor = Cursor.FIRST;
    long trustedUntil = SystemClock.nanos();
    boolean used;
    boolean claimAgainScheduled;
  }

  private final Map<String, Position> positions = new HashMap<>();
  private final Consumer<String> claimAgain;
  private long claimed;
  private long quickUntil = SystemClock.nanos();

  /** {@code claimAgain} is given a queue whose last claim may have passed over jobs. */
  ClaimCursors(Consumer<String> claimAgain) {
    this.claimAgain = claimAgain;
  }

  synchronized Cursor start(Session session, String queue) throws SQLException {
    long start = SystemClock.nanos();
    if (claimed < ENOUGH_TO_MATTER || (start - quickUntil < 0 && !positions.containsKey(queue))) {
      return Cursor.FIRST;
    }
    Position known = positions.get(queue);
    if (known != null && start - known.trustedUntil < 0) {
      return known.cursor;
    }
    Position position = new Position();
    List<Cursor> first =
        session.query(
            FIRST_READY, row -> new Cursor(row.getInt(1), row.getLong(2), row.getLong(3)), queue);
    long took = SystemClock.nanos() - start;
    position.cursor = !first.isEmpty() ? first.get(0) : known != null ? known.cursor : Cursor.FIRST;
    if (took > SLOW_NANOS) {
      position.trustedUntil = start + Math.min(took * SCAN_SHARE, Duration.ofSeconds(5).toNanos());
      positions.put(queue, position);
    } else {
      positions.remove(queue);
      quickUntil = start + QUICK_FOR_NANOS;
    }
    return position.cursor;
  }

  /** {@code rows} are in the order they were claimed in. */
  synchronized void claimed(String queue, List<JobRow> rows, boolean exhausted) {
    claimed += rows.size();
    Position position = positions.get(queue);
    if (position == null) {
      return;
    }
    if (!rows.isEmpty()) {
      position.cursor = cursorWhenReady(rows.get(rows.size() - 1));
    }
    // The first claim after a scan from the start has passed over nothing.
    if (exhausted && position.used && !position.claimAgainScheduled) {
      position.claimAgainScheduled = true;
      var unused =
          SharedTimer.after(
              Duration.ofNanos(position.trustedUntil - SystemClock.nanos()),
              () -> claimAgain.accept(queue));
    }
    position.used = true;
  }

  static Cursor cursorWhenReady(JobRow claimed) {
    return new Cursor(claimed.options().priority(), claimed.due(), claimed.id());
  }
}

package dev.siding.internal.jdbc.postgres;

import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.jdbc.connection.SqlCallable;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.support.SharedTimer;
import dev.siding.internal.support.SystemClock;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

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
  private static final long QUICK_FOR_NANOS = 20_000_000;

  /** How many nanoseconds it takes to reach the first ready job, without the network's share. */
  private static final String TIME_SCAN =
      """
      SELECT (extract(epoch FROM clock_timestamp() - statement_timestamp()) * 1e9)::bigint
      FROM (SELECT count(*) FROM (
        SELECT 1 FROM siding_jobs WHERE state = 2 AND queue = ? AND state >= 0
        ORDER BY rank, at, id LIMIT 1
      ) AS first) AS scanned
      """;

  /** Where a claim starts. {@code scanNanos} is there if a scan from the start goes with it. */
  record Start(Cursor cursor, @Nullable SqlCallable<List<Long>> scanNanos) {}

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

  Start start(Session session, String queue) throws SQLException {
    Optional<Cursor> known = trusted(queue);
    return known.isPresent()
        ? new Start(known.get(), null)
        : new Start(Cursor.FIRST, session.send(TIME_SCAN, Session.FIRST_LONG, queue));
  }

  private synchronized Optional<Cursor> trusted(String queue) {
    long now = SystemClock.nanos();
    Position known = positions.get(queue);
    if (claimed < ENOUGH_TO_MATTER || (known == null && now - quickUntil < 0)) {
      return Optional.of(Cursor.FIRST);
    }
    return known != null && now - known.trustedUntil < 0
        ? Optional.of(known.cursor)
        : Optional.empty();
  }

  private void scanned(String queue, long nanos) {
    Position before = positions.remove(queue);
    if (nanos > SLOW_NANOS) {
      Position position = new Position();
      position.cursor = before == null ? Cursor.FIRST : before.cursor;
      // The claim has made the same scan again.
      position.trustedUntil += Math.min(2 * nanos * SCAN_SHARE, Duration.ofSeconds(5).toNanos());
      positions.put(queue, position);
    } else {
      quickUntil = SystemClock.nanos() + QUICK_FOR_NANOS;
    }
  }

  /** {@code rows} are in the order they were claimed in. */
  synchronized void claimed(String queue, Start start, List<JobRow> rows, boolean exhausted)
      throws SQLException {
    if (start.scanNanos() != null) {
      scanned(queue, start.scanNanos().call().get(0));
    }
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

package dev.siding.internal.jdbc;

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
 * Where to start each queue's claims on PostgreSQL.
 *
 * <p>Claimed rows stay in the index until a vacuum, which an old snapshot can hold up for hours.
 * When stepping over them has become slow, claims go on from where the last one ended. A regular
 * look from the very front finds late commits, returned jobs and more urgent ones.
 */
final class ClaimCursors {
  /** With fewer claimed, a slow look is noise. */
  private static final long ENOUGH_TO_MATTER = 5000;

  private static final long SLOW_NANOS = 1_000_000;

  /** Looks from the front take one part in this many of the time. */
  private static final int TRUST = 20;

  /** After a quick look, claims start from the front for this long without another. */
  private static final long QUICK_FOR_NANOS = 2_000_000;

  private static final class Front {
    Cursor cursor = Cursor.FIRST;
    long trustedUntil = SystemClock.nanos();
    boolean used;
    boolean lookPromised;
  }

  private final Map<String, Front> fronts = new HashMap<>();
  private final Consumer<String> lookAgain;
  private long claimed;
  private long quickUntil = SystemClock.nanos();

  /** {@code lookAgain} is given a queue whose last claim may have passed over jobs. */
  ClaimCursors(Consumer<String> lookAgain) {
    this.lookAgain = lookAgain;
  }

  synchronized Cursor start(Session session, String queue) throws SQLException {
    long start = SystemClock.nanos();
    if (claimed < ENOUGH_TO_MATTER || (start - quickUntil < 0 && !fronts.containsKey(queue))) {
      return Cursor.FIRST;
    }
    Front known = fronts.get(queue);
    if (known != null && start - known.trustedUntil < 0) {
      return known.cursor;
    }
    Front front = new Front();
    List<Cursor> first =
        session.query(
            "front", row -> new Cursor(row.getInt(1), row.getLong(2), row.getLong(3)), queue);
    long took = SystemClock.nanos() - start;
    front.cursor = !first.isEmpty() ? first.get(0) : known != null ? known.cursor : Cursor.FIRST;
    if (took > SLOW_NANOS) {
      front.trustedUntil = start + Math.min(took * TRUST, Duration.ofSeconds(5).toNanos());
      fronts.put(queue, front);
    } else {
      fronts.remove(queue);
      quickUntil = start + QUICK_FOR_NANOS;
    }
    return front.cursor;
  }

  /** {@code rows} are in the order they were claimed in. */
  synchronized void claimed(String queue, List<JobRow> rows, boolean exhausted) {
    claimed += rows.size();
    Front front = fronts.get(queue);
    if (front == null) {
      return;
    }
    if (!rows.isEmpty()) {
      front.cursor = placeWhenReady(rows.get(rows.size() - 1));
    }
    // The first claim after a look from the front has passed over nothing.
    if (exhausted && front.used && !front.lookPromised) {
      front.lookPromised = true;
      var unused =
          SharedTimer.after(
              Duration.ofNanos(front.trustedUntil - SystemClock.nanos()),
              () -> lookAgain.accept(queue));
    }
    front.used = true;
  }

  static Cursor placeWhenReady(JobRow claimed) {
    return new Cursor(claimed.options().priority(), claimed.due(), claimed.id());
  }
}

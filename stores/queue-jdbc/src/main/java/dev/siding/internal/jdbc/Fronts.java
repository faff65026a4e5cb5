package dev.siding.internal.jdbc;

import dev.siding.internal.Alarms;
import dev.siding.internal.store.Place;
import dev.siding.internal.store.Row;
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
final class Fronts {
  /** With fewer claimed, a slow look is noise. */
  private static final long ENOUGH_TO_MATTER = 5000;

  private static final long SLOW_NANOS = 1_000_000;

  /** Looks from the front take one part in this many of the time. */
  private static final int TRUST = 20;

  /** After a quick look, claims start from the front for this long without another. */
  private static final long QUICK_FOR_NANOS = 2_000_000;

  private static final class Front {
    Place place = Place.FRONT;
    long trustedUntil = System.nanoTime();
    boolean used;
    boolean lookPromised;
  }

  private final Map<String, Front> fronts = new HashMap<>();
  private final Consumer<String> lookAgain;
  private long claimed;
  private long quickUntil = System.nanoTime();

  /** {@code lookAgain} is given a queue whose last claim may have passed over jobs. */
  Fronts(Consumer<String> lookAgain) {
    this.lookAgain = lookAgain;
  }

  synchronized Place start(Session session, String queue) throws SQLException {
    long start = System.nanoTime();
    if (claimed < ENOUGH_TO_MATTER || (start - quickUntil < 0 && !fronts.containsKey(queue))) {
      return Place.FRONT;
    }
    Front known = fronts.get(queue);
    if (known != null && start - known.trustedUntil < 0) {
      return known.place;
    }
    Front front = new Front();
    List<Place> first =
        session.query(
            "front", row -> new Place(row.getInt(1), row.getLong(2), row.getLong(3)), queue);
    long took = System.nanoTime() - start;
    front.place = !first.isEmpty() ? first.get(0) : known != null ? known.place : Place.FRONT;
    if (took > SLOW_NANOS) {
      front.trustedUntil = start + Math.min(took * TRUST, Duration.ofSeconds(5).toNanos());
      fronts.put(queue, front);
    } else {
      fronts.remove(queue);
      quickUntil = start + QUICK_FOR_NANOS;
    }
    return front.place;
  }

  /** {@code rows} are in the order they were claimed in. */
  synchronized void claimed(String queue, List<Row> rows, boolean exhausted) {
    claimed += rows.size();
    Front front = fronts.get(queue);
    if (front == null) {
      return;
    }
    if (!rows.isEmpty()) {
      front.place = placeWhenReady(rows.get(rows.size() - 1));
    }
    // The first claim after a look from the front has passed over nothing.
    if (exhausted && front.used && !front.lookPromised) {
      front.lookPromised = true;
      var unused =
          Alarms.after(
              Duration.ofNanos(front.trustedUntil - System.nanoTime()),
              () -> lookAgain.accept(queue));
    }
    front.used = true;
  }

  static Place placeWhenReady(Row claimed) {
    return new Place(claimed.options().priority(), claimed.due(), claimed.id());
  }
}

package dev.siding.internal.jdbc.postgres;

import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.jdbc.connection.SqlCallable;
import java.sql.SQLException;
import java.util.Collection;

/**
 * Locks key names with advisory locks.
 *
 * <p>A key that nobody holds has no row to lock. Inserting one just to lock it would leave a dead
 * row each time, and locking a row is a write too. An advisory lock needs no row, and ends with its
 * transaction, so it works behind a pooler. Names share stripes, so that a push with thousands of
 * keys cannot fill the server's lock table; the price is that unrelated keys sometimes wait for
 * each other. Unique keys do use rows, since a caller may hold one for long.
 */
final class KeyLocks {
  /** Part of the stored format: all processes must lock the same stripe for a name. */
  private static final int STRIPES = 251;

  private static final String LOCK =
      """
      SELECT count(pg_advisory_xact_lock(1936286825, stripe)) FROM unnest(?::int[]) AS stripe
      """;

  private static final String TRY_LOCK =
      """
      SELECT count(*) FROM unnest(?::int[]) AS stripe WHERE NOT pg_try_advisory_xact_lock(1936286825, stripe)
      """;

  private KeyLocks() {}

  static SqlCallable<Boolean> lock(
      Session session, int offset, Collection<String> names, boolean wait) throws SQLException {
    int[] stripes =
        names.stream()
            .mapToInt(name -> offset + Math.floorMod(name.hashCode(), STRIPES))
            .distinct()
            .sorted()
            .toArray();
    if (wait) {
      session.write(LOCK, (Object) stripes);
      return () -> true;
    }
    return session
        .send(TRY_LOCK, Session.FIRST_LONG, (Object) stripes)
        .then(missed -> missed.get(0) == 0);
  }
}

package dev.siding.internal.jdbc.postgres;

import static dev.siding.internal.jdbc.postgres.Columns.ints;
import static dev.siding.internal.jdbc.postgres.Columns.longs;
import static dev.siding.internal.jdbc.postgres.Columns.texts;

import com.google.common.collect.ObjectArrays;
import dev.siding.internal.jdbc.JobQueries;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.json.RowText;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.StateCodes;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The three ways to insert jobs: one row, arrays, and COPY. */
final class JobInserts {
  /** Past this, COPY is worth a transaction. */
  static final int MOST_APPENDED = 200;

  static final String APPEND_ONE =
      """
      INSERT INTO siding_jobs (id, state, rank, at, pushed, due, priority, queue, type, payload, options, notes)
      SELECT ?, ?, ?, ? + now, ? + now, ? + now, ?, ?, ?, ?, ?::text, ?::text
      FROM (SELECT (date_part('epoch', statement_timestamp()) * 1000000)::bigint AS now) AS clock
      """;

  /** The first parameter is 1 to add the server's time to the rows' times, or else 0. */
  private static final String INSERT =
      """
      INSERT INTO siding_jobs (id, state, rank, at, pushed, due, priority, queue, type, payload, options, notes)
      SELECT id, state, rank, at + shift, pushed + shift, due + shift, priority, queue, type, payload, options, notes
      FROM (SELECT ? * (extract(epoch FROM statement_timestamp()) * 1000000)::bigint AS shift OFFSET 0) AS clock,
        unnest(?::bigint[], ?::int[], ?::int[], ?::bigint[], ?::bigint[], ?::bigint[], ?::int[],
          ?::text[], ?::text[], ?::text[], ?::text[], ?::text[])
        AS new (id, state, rank, at, pushed, due, priority, queue, type, payload, options, notes)
      """;

  /**
   * Goes before an insert on Siding's own connection. With no limit the server would go on waiting,
   * and keep its connection, after the client gave up. Nobody waits for the lock: it shows in
   * {@link #OPEN_INSERTS} until the rows can be seen, or never will be.
   */
  private static final String BEGIN_INSERT =
      """
      SELECT set_config('lock_timeout', '1s', true), pg_advisory_xact_lock_shared(1936286825, ?)
      """;

  private static final String OWN_APPEND_ONE = Session.together(BEGIN_INSERT, APPEND_ONE);
  private static final String OWN_INSERT = Session.together(BEGIN_INSERT, INSERT);
  private static final String BEGIN_COPY =
      Session.together(BEGIN_INSERT, "SELECT row_security_active(?::text)");

  private static final String OPEN_INSERTS =
      """
      SELECT virtualtransaction FROM pg_locks
      WHERE locktype = 'advisory' AND classid = 1936286825 AND objid = ?::int::oid AND objsubid = 2
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
      """;

  private JobInserts() {}

  static void insert(Session session, List<JobRow> rows) throws SQLException {
    if (!session.callers && rows.size() > MOST_APPENDED && beginCopy(session, rows.get(0))) {
      BinaryCopy.insert(session, rows);
    } else {
      insertArrays(session, rows, false);
    }
  }

  /** Adds the server's time to the rows' times. */
  static void append(Session session, List<JobRow> rows) throws SQLException {
    if (rows.size() > 1) {
      insertArrays(session, rows, true);
      return;
    }
    JobRow row = rows.get(0);
    execute(
        session,
        APPEND_ONE,
        OWN_APPEND_ONE,
        row,
        row.id(),
        StateCodes.of(row.state()),
        row.rank(),
        row.at(),
        row.pushed(),
        row.due(),
        row.options().priority(),
        row.queue(),
        row.spec().type,
        JobQueries.payload(row),
        new RowText().write(row.options()),
        RowText.write(row.notes()));
  }

  static List<String> openInserts(Session session, long id) throws SQLException {
    return session.query(OPEN_INSERTS, Session.FIRST_TEXT, lockOfBlock(id));
  }

  private static void insertArrays(Session session, List<JobRow> rows, boolean addTime)
      throws SQLException {
    RowText text = new RowText();
    execute(
        session,
        INSERT,
        OWN_INSERT,
        rows.get(0),
        addTime ? 1L : 0L,
        longs(rows, JobRow::id),
        ints(rows, row -> StateCodes.of(row.state())),
        ints(rows, JobRow::rank),
        longs(rows, JobRow::at),
        longs(rows, JobRow::pushed),
        longs(rows, JobRow::due),
        ints(rows, row -> row.options().priority()),
        texts(rows, JobRow::queue),
        texts(rows, row -> row.spec().type),
        texts(rows, JobQueries::payload),
        texts(rows, row -> text.write(row.options())),
        texts(rows, row -> RowText.write(row.notes())));
  }

  private static void execute(
      Session session, String callersSql, String ownSql, JobRow first, @Nullable Object... values)
      throws SQLException {
    if (session.callers) {
      session.write(callersSql, values);
    } else {
      session.write(ownSql, ObjectArrays.concat((Object) lockOfBlock(first.id()), values));
    }
  }

  /** False under row-level security, which refuses COPY. */
  private static boolean beginCopy(Session session, JobRow first) throws SQLException {
    String table = session.nativeSql("siding_jobs");
    return !session.queryOne(BEGIN_COPY, row -> row.getBoolean(1), lockOfBlock(first.id()), table);
  }

  /**
   * An id's high half is the block of the process that pushed it. Its lock is negative, and so is
   * none of {@link KeyLocks}.
   */
  private static int lockOfBlock(long id) {
    return ~(int) (id >>> Integer.SIZE);
  }
}

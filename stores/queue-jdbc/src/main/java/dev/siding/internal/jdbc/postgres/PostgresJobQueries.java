package dev.siding.internal.jdbc.postgres;

import static dev.siding.internal.jdbc.postgres.Columns.ints;
import static dev.siding.internal.jdbc.postgres.Columns.longs;
import static dev.siding.internal.jdbc.postgres.Columns.texts;

import dev.siding.internal.jdbc.ClaimRequest;
import dev.siding.internal.jdbc.JobQueries;
import dev.siding.internal.jdbc.RowMappers;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.jdbc.connection.SqlCallable;
import dev.siding.internal.json.RowText;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.StateCodes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The statements on jobs that PostgreSQL can run for a whole batch at once. */
final class PostgresJobQueries extends JobQueries {
  /**
   * ARRAY() runs its query once, whatever the plan, so the limit holds. A job may have been pushed
   * since this transaction read the time.
   */
  private static final String CLAIM =
      """
      UPDATE siding_jobs
      SET state = 3, rank = 0, at = clock.now, started = greatest(clock.now, pushed), worker = ?,
        claim = version + 1, version = version + 1
      FROM (SELECT coalesce(nullif(?, 0), (extract(epoch FROM now()) * 1000000)::bigint) AS now) AS clock
      WHERE ctid = ANY (ARRAY(
        SELECT tid FROM (
          SELECT tid, sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size AS size_before FROM (
            SELECT ctid AS tid, octet_length(payload) AS size FROM siding_jobs
            WHERE state = 2 AND queue = ? AND (rank, at, id) >= (?, ?, ?) AND state >= 0
              AND NOT EXISTS (SELECT 1 FROM siding_keys WHERE name = ?)
            ORDER BY rank, at, id LIMIT ? FOR UPDATE SKIP LOCKED
          ) AS locked
        ) AS sized WHERE size_before < ?
      ))
      RETURNING id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
        type, payload, queue, priority, options
      """;

  /** ANY cannot drive a hash or merge join, which leaves one index probe for each row. */
  private static final String APPLY =
      """
      UPDATE siding_jobs AS job
      SET state = new.state, rank = new.rank, at = new.at, due = new.due, attempts = new.attempts,
        notes = new.notes, version = job.version + 1
      FROM unnest(?::int[], ?::int[], ?::bigint[], ?::bigint[], ?::int[], ?::text[],
          ?::bigint[], ?::int[], ?::bigint[])
        AS new (state, rank, at, due, attempts, notes, id, version, worker)
      WHERE job.id = ANY (ARRAY[new.id]) AND (job.version = new.version AND job.worker = new.worker) IS TRUE
      RETURNING job.id
      """;

  private static final String LOCK_LISTED =
      """
      SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
             type, octet_length(payload), queue, priority, options
      FROM siding_jobs WHERE id = ANY (ARRAY(SELECT id FROM (%s) AS listed))
      FOR UPDATE SKIP LOCKED
      """
          .formatted(PostgresKeyQueries.ENTRIES.strip());

  private static final String PUT_RECORDS =
      """
      INSERT INTO siding_records (job, kind, name, fields)
      SELECT * FROM unnest(?::bigint[], ?::text[], ?::text[], ?::text[])
      ON CONFLICT (job, kind, name) DO UPDATE SET fields = excluded.fields
      """;

  private static final String SNAPSHOT =
      """
      WITH RECURSIVE head (state, queue, at) AS (
        SELECT state::int, ''::text COLLATE "C", 0::bigint FROM unnest(?::bigint[]) AS state
        UNION ALL
        SELECT head.state, next.queue, next.at FROM head, LATERAL (
          SELECT queue, at FROM siding_jobs
          WHERE state = head.state AND queue > head.queue AND state >= 0
          ORDER BY queue, rank, at, id LIMIT 1
        ) AS next
      )
      SELECT state, queue, 0, at, '' FROM head WHERE queue <> ''
      UNION ALL
      SELECT -1, name, counter, stamp, detail FROM siding_keys WHERE name >= ? AND name < ?
      UNION ALL
      SELECT -2, '', 0, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint, ''
      """;

  private final ClaimCursors cursors;

  PostgresJobQueries(ClaimCursors cursors) {
    this.cursors = cursors;
  }

  @Override
  protected void insert(Session session, List<JobRow> rows) throws SQLException {
    JobInserts.insert(session, rows);
  }

  @Override
  protected boolean canAppend(int rows) {
    return rows <= JobInserts.MOST_APPENDED;
  }

  @Override
  protected void append(Session session, List<JobRow> rows) throws SQLException {
    JobInserts.append(session, rows);
  }

  @Override
  protected List<String> openInserts(Session session, long id) throws SQLException {
    return JobInserts.openInserts(session, id);
  }

  @Override
  protected SqlCallable<List<JobRow>> claim(Session session, ClaimRequest request)
      throws SQLException {
    ClaimCursors.Start start = cursors.start(session, request.queue());
    Cursor from = start.cursor();
    SqlCallable<List<JobRow>> claimed =
        session.send(
            CLAIM,
            RowMappers.job(),
            request.worker(),
            request.testTime(),
            request.queue(),
            from.rank(),
            from.at(),
            from.id(),
            request.pauseKey(),
            request.limit(),
            ClaimRequest.MOST_BYTES);
    return () -> {
      List<JobRow> rows =
          claimed.call().stream()
              .sorted(Comparator.comparing(ClaimCursors::cursorWhenReady))
              .toList();
      cursors.claimed(request.queue(), start, rows, request.isExhausted(rows));
      return rows;
    };
  }

  @Override
  protected boolean commitsWithClaim() {
    return true;
  }

  @Override
  protected SqlCallable<List<JobRow>> lockListed(Session session, Map<ListEntry, Integer> pages)
      throws SQLException {
    return session.send(
        LOCK_LISTED, RowMappers.jobWithoutPayload(), PostgresKeyQueries.pageColumns(pages));
  }

  @Override
  protected SqlCallable<List<Long>> apply(Session session, List<JobRow> rows) throws SQLException {
    return session
        .send(
            APPLY,
            Session.FIRST_LONG,
            ints(rows, row -> StateCodes.of(row.state())),
            ints(rows, JobRow::rank),
            longs(rows, JobRow::at),
            longs(rows, JobRow::due),
            ints(rows, JobRow::attempts),
            texts(rows, row -> RowText.write(row.notes())),
            longs(rows, JobRow::id),
            ints(rows, row -> row.version() - 1),
            longs(rows, JobRow::worker))
        .then(written -> stale(rows, written));
  }

  private static List<Long> stale(List<JobRow> rows, List<Long> written) {
    if (written.size() == rows.size()) {
      return List.of();
    }
    // An id stands twice if this process lost a job and claimed it again. A read settles which won.
    List<Long> stale = new ArrayList<>();
    Set<Long> unmatched = new HashSet<>(written);
    for (JobRow row : rows) {
      if (!unmatched.remove(row.id())) {
        stale.add(row.id());
      }
    }
    return stale;
  }

  @Override
  protected void putRecords(Session session, List<JobRecord> records) throws SQLException {
    session.write(
        PUT_RECORDS,
        longs(records, JobRecord::job),
        texts(records, record -> record.kind().name()),
        texts(records, JobRecord::name),
        texts(records, record -> RowText.object(record.fields())));
  }

  @Override
  protected String snapshotQuery() {
    return SNAPSHOT;
  }
}

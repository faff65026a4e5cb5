package dev.siding.internal.jdbc.sqlite;

import dev.siding.internal.jdbc.JobQueries;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.json.RowText;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.StateCodes;
import dev.siding.internal.store.StoreReader;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The statements on jobs that SQLite needs written its own way. */
final class SqliteJobQueries extends JobQueries {
  private static final int GROUP = 40;

  /** About a page. A longer payload goes to siding_payloads. */
  private static final int LONGEST_IN_ROW = 4000;

  private static final String INSERT_GROUP =
      """
      INSERT INTO siding_jobs (state, rank, at, pushed, due, priority, queue, type, notes, id, payload, options)
      SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, * FROM (VALUES %s)
      """
          .formatted(String.join(", ", Collections.nCopies(GROUP, "(?, ?, ?)")));

  /**
   * Given (rank, at, id), SQLite would step over every job with that time, as those of one push
   * have.
   */
  private static final String PAGE =
      """
      SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
        type, substr(payload, 1, %d), queue, priority, options
      FROM siding_jobs WHERE id IN (SELECT id FROM (
        SELECT rank, at, id FROM siding_jobs
        WHERE state = ?1 AND queue = ?2 AND rank = ?3 AND at = ?4 AND id > ?5
        UNION ALL
        SELECT rank, at, id FROM siding_jobs
        WHERE state = ?1 AND queue = ?2 AND (rank, at) >= (?3, ?4 + 1)
        ORDER BY rank, at, id LIMIT ?6))
      ORDER BY rank, at, id
      """
          .formatted(StoreReader.LISTED_PAYLOAD);

  private static final String PAGE_BACKWARDS =
      """
      SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
        type, substr(payload, 1, %d), queue, priority, options
      FROM siding_jobs WHERE id IN (SELECT id FROM (
        SELECT rank, at, id FROM siding_jobs
        WHERE state = ?1 AND queue = ?2 AND rank = ?3 AND at = ?4 AND id < ?5
        UNION ALL
        SELECT rank, at, id FROM siding_jobs
        WHERE state = ?1 AND queue = ?2 AND (rank, at) <= (?3, ?4 - 1)
        ORDER BY rank DESC, at DESC, id DESC LIMIT ?6))
      ORDER BY rank DESC, at DESC, id DESC
      """
          .formatted(StoreReader.LISTED_PAYLOAD);

  private static final String SNAPSHOT =
      """
      WITH RECURSIVE head (state, queue) AS (
        SELECT value, '' FROM json_each(?)
        UNION ALL
        SELECT state, (SELECT min(queue) FROM siding_jobs WHERE state = head.state AND queue > head.queue)
        FROM head WHERE queue IS NOT NULL
      )
      SELECT state, queue, 0, (
        SELECT at FROM siding_jobs WHERE state = head.state AND queue = head.queue
        ORDER BY rank, at LIMIT 1
      ), '' FROM head WHERE queue <> ''
      UNION ALL
      SELECT -1, name, counter, stamp, detail FROM siding_keys WHERE name >= ? AND name < ?
      """;

  /**
   * The driver makes a native call for each value, and the jobs of a long list mostly differ in
   * only three. So a group of such jobs is one statement, which is given their other values once.
   */
  @Override
  protected void insert(Session session, List<JobRow> rows) throws SQLException {
    insertRows(session, rows);
    session.batch(
        "INSERT INTO siding_payloads (job, payload) VALUES (?, ?)",
        rows.stream().filter(SqliteJobQueries::isLarge).toList(),
        (statement, row) -> Session.bind(statement, row.id(), payload(row)));
  }

  private static boolean isLarge(JobRow row) {
    return payload(row).length() > LONGEST_IN_ROW;
  }

  @Override
  protected String payloadInRow(JobRow row) {
    return isLarge(row) ? "" : payload(row);
  }

  private void insertRows(Session session, List<JobRow> rows) throws SQLException {
    List<List<JobRow>> groups = new ArrayList<>();
    List<JobRow> singles = new ArrayList<>();
    for (int start = 0; start < rows.size(); ) {
      int limit = Math.min(rows.size(), start + GROUP);
      int end = start + 1;
      while (end < limit && canShareGroup(rows.get(start), rows.get(end))) {
        end++;
      }
      if (end - start == GROUP) {
        groups.add(rows.subList(start, end));
      } else {
        singles.addAll(rows.subList(start, end));
      }
      start = end;
    }
    RowText text = new RowText();
    session.batch(INSERT_GROUP, groups, (statement, group) -> bindGroup(statement, group, text));
    super.insert(session, singles);
  }

  private static boolean canShareGroup(JobRow a, JobRow b) {
    return a.state() == b.state()
        && a.at() == b.at()
        && a.pushed() == b.pushed()
        && a.due() == b.due()
        && a.options().priority() == b.options().priority()
        && a.queue().equals(b.queue())
        && a.spec().type.equals(b.spec().type)
        && a.notes().equals(b.notes());
  }

  private void bindGroup(PreparedStatement statement, List<JobRow> group, RowText text)
      throws SQLException {
    JobRow first = group.get(0);
    Session.bind(
        statement,
        StateCodes.of(first.state()),
        first.rank(),
        first.at(),
        first.pushed(),
        first.due(),
        first.options().priority(),
        first.queue(),
        first.spec().type,
        RowText.write(first.notes()));
    int parameter = 9;
    for (JobRow row : group) {
      statement.setObject(++parameter, row.id());
      statement.setObject(++parameter, payloadInRow(row));
      statement.setObject(++parameter, text.write(row.options()));
    }
  }

  @Override
  protected String pageQuery(boolean backwards) {
    return backwards ? PAGE_BACKWARDS : PAGE;
  }

  @Override
  protected String snapshotQuery() {
    return SNAPSHOT;
  }
}

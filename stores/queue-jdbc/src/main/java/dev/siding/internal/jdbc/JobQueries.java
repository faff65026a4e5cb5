package dev.siding.internal.jdbc;

import com.google.common.collect.ImmutableMap;
import dev.siding.JobState;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.jdbc.connection.SqlCallable;
import dev.siding.internal.json.RowText;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.RowLock;
import dev.siding.internal.store.StateCodes;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.store.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The standard statements on jobs and their records. A dialect overrides those that its database
 * needs written otherwise, or can run faster. The methods follow {@link Transaction} and {@link
 * StoreReader}.
 *
 * <p>States: 0 scheduled, 1 blocked, 2 ready, 3 running, 4 succeeded, 5 dead, 6 cancelled. {@code
 * state >= 0} is always true. It lets a query use siding_jobs_line where that index is partial.
 */
public abstract class JobQueries {
  private static final String INSERT =
      """
      INSERT INTO siding_jobs (id, state, rank, at, pushed, due, priority, queue, type, payload, options, notes)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
      """;

  private static final String SELECT_READY =
      """
      SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
        type, payload, queue, priority, options
      FROM siding_jobs
      WHERE state = 2 AND queue = ? AND NOT EXISTS (SELECT 1 FROM siding_keys WHERE name = ?)
      ORDER BY rank, at, id LIMIT ? FOR UPDATE SKIP LOCKED
      """;

  /** Row by row, since a subquery or RETURNING can cost a temporary table. */
  private static final String CLAIM =
      """
      UPDATE siding_jobs
      SET state = 3, rank = 0, at = ?, started = ?, worker = ?, claim = version + 1, version = version + 1
      WHERE id = ?
      """;

  private static final String APPLY =
      """
      UPDATE siding_jobs
      SET state = ?, rank = ?, at = ?, due = ?, attempts = ?, notes = ?, version = version + 1
      WHERE id = ? AND version = ? AND worker = ?
      """;

  private static final String SELECT =
      """
      SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
        type, octet_length(payload), queue, priority, options
      FROM siding_jobs WHERE id = ANY (?) ORDER BY id
      """;

  private static final String LOCK_FIRST =
      """
      SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
        type, octet_length(payload), queue, priority, options
      FROM siding_jobs WHERE state = ? AND queue = ? AND rank = 0 AND (at, id) > (?, ?) AND at <= ? AND state >= 0
      ORDER BY at, id LIMIT ? FOR UPDATE SKIP LOCKED
      """;

  private static final String FIND =
      """
      SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
        type, payload, queue, priority, options
      FROM siding_jobs WHERE id = ?
      """;

  private static final String PAGE =
      """
      SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
        type, substr(payload, 1, %d), queue, priority, options
      FROM siding_jobs
      WHERE state = ? AND queue = ? AND (rank, at, id) > (?, ?, ?) AND state >= 0
      ORDER BY rank, at, id LIMIT ?
      """
          .formatted(StoreReader.LISTED_PAYLOAD);

  private static final String PAGE_BACKWARDS =
      """
      SELECT id, state, at, pushed, due, started, attempts, worker, claim, version, notes,
        type, substr(payload, 1, %d), queue, priority, options
      FROM siding_jobs
      WHERE state = ? AND queue = ? AND (rank, at, id) < (?, ?, ?) AND state >= 0
      ORDER BY rank DESC, at DESC, id DESC LIMIT ?
      """
          .formatted(StoreReader.LISTED_PAYLOAD);

  private static final String COUNT_PARTITION =
      """
      SELECT count(*) FROM (
        SELECT 1 FROM siding_jobs WHERE state = ? AND queue = ? AND state >= 0 LIMIT ?
      ) AS capped
      """;

  private static final String PUT_RECORD =
      """
      INSERT INTO siding_records (job, kind, name, fields) VALUES (?, ?, ?, ?)
      ON CONFLICT (job, kind, name) DO UPDATE SET fields = excluded.fields
      """;

  private static final String RECORDS =
      """
      SELECT job, kind, name, fields FROM siding_records WHERE job = ANY (?) AND kind = ANY (?)
      """;

  private static final String RESERVE_BLOCK =
      """
      UPDATE siding_format
      SET last_block = CASE WHEN last_block < ? THEN ? ELSE last_block + 1 END
      RETURNING last_block
      """;

  public static String payload(JobRow row) {
    return (String) row.spec().payload;
  }

  protected void insert(Session session, List<JobRow> rows) throws SQLException {
    RowText text = new RowText();
    session.batch(
        INSERT,
        rows,
        (statement, row) ->
            Session.bind(
                statement,
                row.id(),
                StateCodes.of(row.state()),
                row.rank(),
                row.at(),
                row.pushed(),
                row.due(),
                row.options().priority(),
                row.queue(),
                row.spec().type,
                payloadInRow(row),
                text.write(row.options()),
                RowText.write(row.notes())));
  }

  /** What goes in the payload column, for a dialect that keeps some payloads elsewhere. */
  protected String payloadInRow(JobRow row) {
    return payload(row);
  }

  /** Whether {@link #append} can take so many rows. */
  protected boolean canAppend(int rows) {
    return false;
  }

  /**
   * Inserts in one step that adds the database's time to the rows', and so needs no transaction.
   */
  protected void append(Session session, List<JobRow> rows) throws SQLException {
    throw new UnsupportedOperationException();
  }

  /** The open transactions that may be inserting this job, as names that are not used again. */
  protected List<String> openInserts(Session session, long id) throws SQLException {
    return List.of();
  }

  /** Returns the claimed rows in the order in which they waited. */
  protected SqlCallable<List<JobRow>> claim(Session session, ClaimRequest request)
      throws SQLException {
    long now = request.now().call();
    AtomicLong bytesLeft = new AtomicLong(ClaimRequest.MOST_BYTES);
    List<JobRow> rows =
        session
            .queryWhile(
                SELECT_READY,
                RowMappers.job(),
                row -> bytesLeft.addAndGet(-payload(row).length()) > 0,
                request.queue(),
                request.pauseKey(),
                request.limit())
            .stream()
            .map(row -> row.claimed(request.worker(), now))
            .toList();
    session.batch(
        CLAIM,
        rows,
        (statement, row) ->
            Session.bind(statement, row.at(), row.started(), row.worker(), row.id()));
    return () -> rows;
  }

  /** Whether a transaction commits in the round trip of its claims, which need no answer before. */
  protected boolean commitsWithClaim() {
    return false;
  }

  /** Locks any of the rows that these pages of lists name, if that costs no round trip. */
  protected SqlCallable<List<JobRow>> lockListed(Session session, Map<ListEntry, Integer> pages)
      throws SQLException {
    return List::of;
  }

  /** Returns the ids of the rows that had moved on, and so were left alone. */
  protected SqlCallable<List<Long>> apply(Session session, List<JobRow> rows) throws SQLException {
    int[] counts =
        session.batch(
            APPLY,
            rows,
            (statement, row) ->
                Session.bind(
                    statement,
                    StateCodes.of(row.state()),
                    row.rank(),
                    row.at(),
                    row.due(),
                    row.attempts(),
                    RowText.write(row.notes()),
                    row.id(),
                    row.version() - 1,
                    row.worker()));
    return () ->
        IntStream.range(0, rows.size())
            .filter(i -> counts[i] == 0)
            .mapToObj(i -> rows.get(i).id())
            .toList();
  }

  SqlCallable<List<JobRow>> select(Session session, Collection<Long> ids, RowLock mode)
      throws SQLException {
    String sql =
        switch (mode) {
          case NONE -> SELECT;
          case WAIT -> SELECT + "FOR UPDATE";
          case SKIP_LOCKED -> SELECT + "FOR UPDATE SKIP LOCKED";
        };
    return session.send(sql, RowMappers.jobWithoutPayload(), session.idSet(ids));
  }

  List<JobRow> lockFirst(
      Session session, QueuePartition partition, Cursor after, long until, int limit)
      throws SQLException {
    int state = StateCodes.of(partition.state());
    return session.query(
        LOCK_FIRST,
        RowMappers.jobWithoutPayload(),
        state,
        partition.queue(),
        after.at(),
        after.id(),
        until,
        limit);
  }

  void delete(Session session, Collection<Long> ids) throws SQLException {
    Object set = session.idSet(ids);
    session.write("DELETE FROM siding_jobs WHERE id = ANY (?)", set);
    session.write("DELETE FROM siding_records WHERE job = ANY (?)", set);
  }

  Optional<JobRow> find(Session session, long id) throws SQLException {
    return session.read(FIND, RowMappers.job(), id).stream().findFirst();
  }

  List<JobRow> page(
      Session session, QueuePartition partition, Cursor from, boolean backwards, int limit)
      throws SQLException {
    int state = StateCodes.of(partition.state());
    return session.read(
        pageQuery(backwards),
        RowMappers.job(),
        state,
        partition.queue(),
        from.rank(),
        from.at(),
        from.id(),
        limit);
  }

  /** Given a state, a queue, a cursor's rank, time and id, and a limit. */
  protected String pageQuery(boolean backwards) {
    return backwards ? PAGE_BACKWARDS : PAGE;
  }

  /** Its time is 0 if the query gives none. */
  StoreReader.Snapshot snapshot(Session session, Set<JobState> states, String keyPrefix)
      throws SQLException {
    List<Long> codes = states.stream().map(state -> (long) StateCodes.of(state)).toList();
    Object set = session.idSet(codes);
    String end = KeyRecord.endOf(keyPrefix);
    return SnapshotRow.collect(session.read(snapshotQuery(), SnapshotRow::of, set, keyPrefix, end));
  }

  /**
   * Gives {@link SnapshotRow}s for a set of states and a range of key names. It must skip through
   * the index from one queue to the next, which standard SQL cannot ask for.
   */
  protected abstract String snapshotQuery();

  long count(Session session, JobState state) throws SQLException {
    String sql = "SELECT count(*) FROM siding_jobs WHERE state = ? AND state >= 0";
    return session.read(sql, Session.FIRST_LONG, StateCodes.of(state)).get(0);
  }

  List<Long> count(Session session, List<QueuePartition> partitions, int cap) throws SQLException {
    List<SqlCallable<List<Long>>> answers = new ArrayList<>();
    for (QueuePartition partition : partitions) {
      answers.add(
          session.sendRead(
              COUNT_PARTITION,
              Session.FIRST_LONG,
              StateCodes.of(partition.state()),
              partition.queue(),
              cap));
    }
    List<Long> counts = new ArrayList<>();
    for (SqlCallable<List<Long>> answer : answers) {
      counts.addAll(answer.call());
    }
    return counts;
  }

  Map<Long, List<Long>> runningByWorker(Session session) throws SQLException {
    String sql = "SELECT worker, id FROM siding_jobs WHERE state = 3 AND state >= 0";
    return session.read(sql, row -> Map.entry(row.getLong(1), row.getLong(2))).stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  Map<Long, Integer> versions(Session session, Collection<Long> ids) throws SQLException {
    String sql = "SELECT id, version FROM siding_jobs WHERE id = ANY (?)";
    return ImmutableMap.copyOf(
        session.read(sql, row -> Map.entry(row.getLong(1), row.getInt(2)), session.idSet(ids)));
  }

  protected void putRecords(Session session, List<JobRecord> records) throws SQLException {
    session.batch(
        PUT_RECORD,
        records,
        (statement, record) ->
            Session.bind(
                statement,
                record.job(),
                record.kind().name(),
                record.name(),
                RowText.object(record.fields())));
  }

  List<JobRecord> records(Session session, Collection<Long> jobs, Set<JobRecord.Kind> kinds)
      throws SQLException {
    List<String> names = kinds.stream().map(JobRecord.Kind::name).toList();
    return session.read(RECORDS, RowMappers.RECORD, session.idSet(jobs), session.nameSet(names));
  }

  /** The next block of ids, and at least this one. A database without RETURNING overrides it. */
  protected long reserveBlock(Session session, long least) throws SQLException {
    return session.queryOne(RESERVE_BLOCK, Session.FIRST_LONG, least, least);
  }
}

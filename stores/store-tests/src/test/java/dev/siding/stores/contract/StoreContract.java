package dev.siding.stores.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.RowLock;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.store.Transaction;
import dev.siding.internal.store.memory.MemoryStore;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The specification of {@link Store}, {@link Transaction}, {@link StoreReader} and {@link
 * SharedStore}. Each subclass covers one subject, and each of its cases gets an empty store of
 * every {@link StoreType}.
 *
 * <p>A store holds four things: rows, in a partition for each state and queue; the records of those
 * rows; named keys; and named lists. Where no case fixes an order, a store may answer in any.
 */
@ParameterizedClass
@EnumSource(StoreType.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StoreContract {
  static final long NOW = Micros.of(Instant.parse("2030-01-01T00:00:00Z"));
  static final long WORKER = 7;
  static final String QUEUE = "mail";
  static final JobOptions OPTIONS = JobOptions.defaults().queue(QUEUE);

  final AtomicLong clock = new AtomicLong(NOW);

  @Parameter StoreType type;
  String url;
  Store store;
  StoreReader reader;

  @BeforeParameterizedClassInvocation
  void open(StoreType next, @TempDir Path directory) {
    url = next.url(directory);
    store =
        next == StoreType.MEMORY
            ? new MemoryStore(clock::get, () -> 0, () -> {})
            : next.open(url, clock::get);
    reader = store.reader();
  }

  @BeforeEach
  void reset() throws SQLException {
    clock.set(NOW);
    type.empty(store, url);
  }

  @AfterParameterizedClassInvocation
  void close() {
    if (store instanceof SharedStore shared) {
      shared.close();
    }
  }

  /** Skips the case in memory. */
  SharedStore shared() {
    assumeThat(store).isInstanceOf(SharedStore.class);
    return (SharedStore) store;
  }

  void write(Consumer<Transaction> work) {
    query(
        tx -> {
          work.accept(tx);
          return true;
        });
  }

  <T> T query(Function<Transaction, T> work) {
    return store.write(work);
  }

  void insert(JobRow... rows) {
    write(tx -> tx.insert(List.of(rows)));
  }

  void put(KeyRecord... keys) {
    write(tx -> tx.putKeys(List.of(keys)));
  }

  List<JobRow> claim(int limit) {
    return query(tx -> tx.claim(Map.of(QUEUE, limit), WORKER));
  }

  JobRow find(long id) {
    return reader.find(id).orElseThrow();
  }

  List<Long> idsIn(JobState state) {
    return ids(reader.page(partition(state), Cursor.FIRST, false, Integer.MAX_VALUE));
  }

  List<KeyRecord> findKey(String name) {
    return reader.findKeys(List.of(name));
  }

  static List<JobRow> peek(Transaction tx, Long... ids) {
    return tx.rows(List.of(ids), RowLock.NONE);
  }

  static List<JobRow> lock(Transaction tx, Long... ids) {
    return tx.rows(List.of(ids), RowLock.WAIT);
  }

  static List<JobRow> tryLock(Transaction tx, Long... ids) {
    return tx.rows(List.of(ids), RowLock.SKIP_LOCKED);
  }

  static JobRow ready(long id) {
    return row(id, NOW, OPTIONS);
  }

  /** Ready if it is due by {@link #NOW}, and otherwise scheduled. */
  static JobRow row(long id, long due, JobOptions options) {
    return JobRow.fresh(id, new JobSpec("example.Mail", "{\"to\":" + id + "}", options), NOW, due);
  }

  /** The next version of a row, with one more attempt. */
  static JobRow ended(JobRow row, JobState state) {
    return row.ended(state, NOW, row.attempts() + 1, row.notes());
  }

  static KeyRecord key(String name, long counter) {
    return new KeyRecord(name, counter, 0, "");
  }

  static QueuePartition partition(JobState state) {
    return new QueuePartition(state, QUEUE);
  }

  static List<Long> ids(List<JobRow> rows) {
    return rows.stream().map(JobRow::id).toList();
  }

  /** Compares every column. */
  static void assertSameRow(JobRow actual, JobRow expected) {
    assertThat(columns(actual)).isEqualTo(columns(expected));
  }

  private static List<Object> columns(JobRow row) {
    return List.of(
        row.id(),
        row.spec().type,
        row.spec().payload,
        row.options(),
        row.state(),
        row.at(),
        row.pushed(),
        row.due(),
        row.started(),
        row.attempts(),
        row.worker(),
        row.claim(),
        row.version(),
        row.notes());
  }
}

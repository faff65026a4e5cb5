package dev.siding.stores.contract;

import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.READY;
import static dev.siding.JobState.RUNNING;
import static dev.siding.JobState.SCHEDULED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.store.Transaction;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The order of a queue's rows in one state, and the claims, pages and counts that follow it. */
class PartitionsContractTest extends StoreContract {
  /** In the order 5, 4, 2, 3, 1. */
  private void insertReadyRows() {
    insert(
        row(1, NOW - 9, OPTIONS.priority(1)),
        row(3, NOW, OPTIONS),
        row(2, NOW, OPTIONS),
        row(4, NOW - 1, OPTIONS),
        row(5, NOW, OPTIONS.priority(-1)),
        row(6, NOW, OPTIONS.queue("Mail")));
  }

  @Test
  void readyRowsGoByPriorityThenTimeThenIdLowestFirst() {
    insertReadyRows();

    assertThat(idsIn(READY)).containsExactly(5L, 4L, 2L, 3L, 1L);
  }

  @Test
  void rowsInOtherStatesGoByTimeThenId() {
    insert(
        row(1, NOW + 2, OPTIONS.priority(-1)),
        row(3, NOW + 1, OPTIONS),
        row(2, NOW + 1, OPTIONS.priority(1)));

    assertThat(idsIn(SCHEDULED)).containsExactly(2L, 3L, 1L);
  }

  @Test
  void aPageStartsNextToItsCursorWhetherOrNotThatRowStillExists() {
    insertReadyRows();
    Cursor cursor = find(2).cursor();

    assertThat(page(cursor, false, 1)).containsExactly(3L);
    assertThat(page(cursor, true, 9)).containsExactly(4L, 5L);
    assertThat(page(Cursor.LAST, true, 3)).containsExactly(1L, 3L, 2L);
    write(tx -> tx.delete(lock(tx, 2L)));
    assertThat(page(cursor, false, 9)).containsExactly(3L, 1L);
    assertThat(page(cursor, true, 1)).containsExactly(4L);
  }

  private List<Long> page(Cursor from, boolean backwards, int limit) {
    return ids(reader.page(partition(READY), from, backwards, limit));
  }

  @Test
  void aPageHasTheStartOfALongPayloadAndFindHasAllOfIt() {
    String payload = "x".repeat(2 * StoreReader.LISTED_PAYLOAD);
    insert(JobRow.fresh(1, new JobSpec("example.Mail", payload, OPTIONS), NOW, NOW));

    JobRow listed = reader.page(partition(READY), Cursor.FIRST, false, 1).get(0);

    assertThat((String) listed.spec().payload)
        .startsWith(payload.substring(0, StoreReader.LISTED_PAYLOAD));
    assertThat(find(1).spec().payload).isEqualTo(payload);
  }

  @Test
  void aClaimTakesTheFirstReadyRowsOfItsQueueInOrder() {
    insertReadyRows();

    assertThat(ids(claim(3))).containsExactly(5L, 4L, 2L);
    assertThat(ids(claim(9))).containsExactly(3L, 1L);
    assertThat(claim(9)).isEmpty();
  }

  @Test
  void eachQueueInAClaimHasItsOwnLimit() {
    insertReadyRows();

    assertThat(ids(query(tx -> tx.claim(Map.of(QUEUE, 2, "Mail", 4, "empty", 1), WORKER))))
        .containsExactlyInAnyOrder(5L, 4L, 6L);
  }

  @Test
  void aClaimSetsStateAtStartedWorkerClaimAndVersionAndReturnsThePayload() {
    JobRow row = row(1, NOW - 5, OPTIONS.priority(2));
    Notes notes = Notes.NONE.withLost(1);
    insert(row);
    write(tx -> tx.apply(List.of(row.waiting(NOW - 3, NOW, 2, notes))));
    clock.set(NOW + 10);
    JobRow expected =
        new JobRow(
            1, row.spec(), RUNNING, NOW + 10, NOW, NOW - 3, NOW + 10, 2, WORKER, 2, 2, notes);

    assertSameRow(claim(1).get(0), expected);
    assertSameRow(find(1), expected);
  }

  @Test
  void aScheduledRowIsNotClaimedHoweverOverdue() {
    insert(row(1, NOW + 1, OPTIONS));
    clock.set(NOW + 1000);

    assertThat(claim(1)).isEmpty();
  }

  @Test
  void aClaimSeesRowsThatItsTransactionMadeReady() {
    JobRow scheduled = row(1, NOW + 1, OPTIONS);
    insert(scheduled);

    List<JobRow> claimed =
        query(
            tx -> {
              tx.apply(List.of(scheduled.movedTo(READY, NOW)));
              return tx.claim(Map.of(QUEUE, 1), WORKER);
            });

    assertThat(ids(claimed)).containsExactly(1L);
  }

  /** After a claim that took exactly what there was, either answer will do. */
  @Test
  void mayHaveReadyIsTrueIfRowsAreLeftAndFalseIfTheClaimFoundTooFew() {
    insert(ready(1), ready(2));
    Function<Integer, Boolean> afterClaimOf =
        limit ->
            query(
                tx -> !tx.claim(Map.of(QUEUE, limit), WORKER).isEmpty() && tx.mayHaveReady(QUEUE));

    assertThat(afterClaimOf.apply(1)).isTrue();
    assertThat(afterClaimOf.apply(2)).isFalse();
  }

  /** In memory, the one process knows its own pauses. */
  @Test
  void aSharedStoreClaimsNothingFromAPausedQueue() {
    assumeThat(type).isNotEqualTo(StoreType.MEMORY);
    insert(ready(1));
    put(key(Transaction.PAUSE_PREFIX + QUEUE, 0));

    assertThat(claim(1)).isEmpty();
  }

  @Test
  void lockFirstReadsInOrderFromAfterItsCursorUpToAndIncludingItsTime() {
    insert(
        row(4, NOW + 1, OPTIONS),
        row(3, NOW + 2, OPTIONS),
        row(2, NOW + 2, OPTIONS.priority(1)),
        row(1, NOW + 3, OPTIONS));

    assertThat(lockFirst(Cursor.FIRST, NOW + 2, 9)).containsExactly(4L, 2L, 3L);
    assertThat(lockFirst(Cursor.FIRST, NOW + 2, 2)).containsExactly(4L, 2L);
    assertThat(lockFirst(find(2).cursor(), NOW + 3, 9)).containsExactly(3L, 1L);
  }

  private List<Long> lockFirst(Cursor after, long until, int limit) {
    return ids(query(tx -> tx.lockFirst(partition(SCHEDULED), after, until, limit)));
  }

  @Test
  void aSnapshotHasTheTimeTheFirstRowOfEachPartitionWithRowsAndTheKeys() {
    insertReadyRows();
    insert(row(7, NOW + 5, OPTIONS), row(8, NOW + 4, OPTIONS));
    write(tx -> tx.claim(Map.of("Mail", 1), WORKER));
    put(key("pause/a", 1), key("paused", 2));

    StoreReader.Snapshot snapshot = reader.snapshot(Set.of(READY, SCHEDULED, DEAD), "pause/");

    assertThat(snapshot.now()).isEqualTo(NOW);
    // The first ready row is the most urgent one, and not the oldest.
    assertThat(snapshot.heads())
        .containsExactlyInAnyOrder(
            new StoreReader.Head(partition(READY), NOW),
            new StoreReader.Head(partition(SCHEDULED), NOW + 4));
    assertThat(snapshot.keys()).containsExactly(key("pause/a", 1));
  }

  @Test
  void aStateIsCountedOverAllQueuesAndAPartitionUpToItsCap() {
    insertReadyRows();
    claim(1);

    assertThat(reader.count(READY)).isEqualTo(5);
    assertThat(reader.count(RUNNING)).isEqualTo(1);
    assertThat(reader.count(List.of(partition(READY)), 9)).containsExactly(4L);
    assertThat(reader.count(List.of(partition(READY), partition(DEAD)), 3)).containsExactly(3L, 0L);
  }
}

package dev.siding.stores.contract;

import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.READY;
import static dev.siding.JobState.SCHEDULED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.Transaction;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Commits, rollbacks, and two transactions at once. */
class TransactionsContractTest extends StoreContract {
  private static final ListEntry ENTRY = new ListEntry("list", 0, 1);
  private static final Executor NEW_THREAD = task -> new Thread(task).start();

  @Test
  void aTransactionHasOneTime() {
    long seen =
        query(
            tx -> {
              clock.set(NOW + 1);
              return tx.now();
            });

    assertThat(seen).isEqualTo(NOW);
    assertThat(reader.now()).isEqualTo(NOW + 1);
  }

  @Test
  void everyCallAcceptsAnEmptyCollection() {
    List<List<?>> results =
        query(
            tx -> {
              tx.insert(List.of());
              tx.delete(List.of());
              tx.putRecords(List.of());
              tx.putKeys(List.of());
              tx.deleteKeys(List.of());
              tx.addEntries(List.of());
              tx.removeEntries(List.of());
              return List.of(
                  tx.apply(List.of()),
                  peek(tx),
                  lock(tx),
                  tryLock(tx),
                  tx.findKeys(List.of()),
                  tx.lockKeys(List.of(), true).orElseThrow(),
                  tx.insertKeysIfAbsent(List.of()),
                  tx.tryDeleteKeys(List.of()),
                  tx.entries(Map.of()),
                  tx.lock(List.of(), Map.of()).rows(),
                  tx.claim(Map.of(), WORKER));
            });

    assertThat(results).allMatch(List::isEmpty);
    assertThat(reader.findKeys(List.of())).isEmpty();
    assertThat(reader.records(List.of(), Set.of(JobRecord.Kind.STEP))).isEmpty();
  }

  /**
   * The memory store undoes nothing, so work decides before it writes. A store may commit at a
   * claim, with all that came before it.
   */
  @Test
  void aSharedStoreUndoesWorkThatThrowsAndPassesTheExceptionOn() {
    shared();
    insert(ready(1), ready(2));
    put(key("a", 1));
    RuntimeException failure = new IllegalStateException();

    assertThatThrownBy(
            () ->
                write(
                    tx -> {
                      tx.insert(List.of(ready(3)));
                      tx.apply(List.of(ended(ready(1), DEAD)));
                      tx.putRecords(
                          List.of(new JobRecord(1, JobRecord.Kind.STEP, "a", Map.of("b", "c"))));
                      tx.delete(lock(tx, 2L));
                      tx.deleteKeys(List.of("a"));
                      tx.putKeys(List.of(key("b", 1)));
                      tx.addEntries(List.of(ENTRY));
                      throw failure;
                    }))
        .isSameAs(failure);

    assertThat(idsIn(READY)).containsExactly(1L, 2L);
    assertThat(reader.records(List.of(1L), Set.of(JobRecord.Kind.STEP))).isEmpty();
    assertThat(reader.findKeys(List.of("a", "b"))).containsExactly(key("a", 1));
    assertThat(reader.entries(ListEntry.start("list"), 1)).isEmpty();
  }

  @Test
  void aTransactionMayHoldMoreThanOneStatementOrScriptCan() {
    List<JobRow> rows = LongStream.rangeClosed(1, 2500).mapToObj(StoreContract::ready).toList();
    List<ListEntry> entries = rows.stream().map(row -> new ListEntry("list", 0, row.id())).toList();

    write(
        tx -> {
          tx.insert(rows);
          tx.addEntries(entries);
        });

    assertThat(idsIn(READY)).isEqualTo(ids(rows));
    assertThat(reader.entries(ListEntry.start("list"), Integer.MAX_VALUE)).isEqualTo(entries);
  }

  @Test
  void aLockedRowLosesNoUpdate() {
    insert(ready(1));
    Consumer<Transaction> addAttempt = tx -> tx.apply(List.of(ended(lock(tx, 1L).get(0), DEAD)));

    overlap(addAttempt, addAttempt);

    assertThat(find(1).attempts()).isEqualTo(2);
  }

  /** A job that waits for another relies on this: it locks that row, and writes a list entry. */
  @Test
  void aRowThatIsOnlyLockedStillOrdersTheTwoTransactions() {
    insert(ready(1));
    Function<Long, Consumer<Transaction>> addIfEmpty =
        id ->
            tx -> {
              lock(tx, 1L);
              if (tx.entries(Map.of(ListEntry.start("list"), 1)).isEmpty()) {
                tx.addEntries(List.of(new ListEntry("list", 0, id)));
              }
            };

    overlap(addIfEmpty.apply(1L), addIfEmpty.apply(2L));

    assertThat(reader.entries(ListEntry.start("list"), 9)).hasSize(1);
  }

  @Test
  void twoClaimsNeverTakeTheSameRow() {
    insert(ready(1), ready(2));

    overlap(tx -> tx.claim(Map.of(QUEUE, 1), 1), tx -> tx.claim(Map.of(QUEUE, 1), 2));

    assertThat(List.of(find(1).worker(), find(2).worker())).containsExactly(1L, 2L);
  }

  @Test
  void aRowThatLockFirstReturnedIsNotDeletedOnceItHasChanged() {
    JobRow scheduled = row(1, NOW + 1, OPTIONS);
    insert(scheduled);
    AtomicBoolean moved = new AtomicBoolean();

    overlap(
        tx -> tx.delete(tx.lockFirst(partition(SCHEDULED), Cursor.FIRST, NOW + 1, 1)),
        tx -> moved.set(tx.apply(List.of(scheduled.movedTo(READY, NOW))).isEmpty()));

    assertThat(reader.find(1).isPresent()).isEqualTo(moved.get());
  }

  @Test
  void aLockedNameLosesNoUpdateEvenIfItHadNoKey() {
    overlap(TransactionsContractTest::increment, TransactionsContractTest::increment);

    assertThat(findKey("a")).containsExactly(key("a", 2));
  }

  private static void increment(Transaction tx) {
    long count =
        tx.lockKeys(List.of("a"), true).orElseThrow().stream().mapToLong(KeyRecord::counter).sum();
    tx.putKeys(List.of(key("a", count + 1)));
  }

  @Test
  void onlyOneOfTwoInsertsOfAKeyFindsItAbsent() {
    Function<Long, Consumer<Transaction>> pushUnique =
        id ->
            tx -> {
              if (tx.insertKeysIfAbsent(List.of(key("a", id))).isEmpty()) {
                tx.insert(List.of(ready(id)));
              }
            };

    overlap(pushUnique.apply(1L), pushUnique.apply(2L));

    assertThat(idsIn(READY)).containsExactly(findKey("a").get(0).counter());
  }

  /** Pruning must not drop the stack frames that a failure has just written again. */
  @Test
  void tryDeleteKeysDoesNotUndoAWriteThatItDidNotSee() {
    put(key("a", 1));

    overlap(tx -> tx.tryDeleteKeys(List.of(key("a", 1))), tx -> tx.putKeys(List.of(key("a", 2))));

    assertThat(findKey("a")).containsExactly(key("a", 2));
  }

  /** A worker that moves a cascade on must not overwrite the restart of that cascade. */
  @Test
  void aKeyThatWasDeletedAndPutAgainDoesNotUndoAWriteThatItDidNotSee() {
    put(key("a", 50));

    overlap(
        tx -> {
          if (!tx.tryDeleteKeys(List.of(key("a", 50))).isEmpty()) {
            tx.putKeys(List.of(key("a", 100)));
          }
        },
        tx -> tx.putKeys(List.of(key("a", 0))));

    assertThat(findKey("a")).containsExactly(key("a", 0));
  }

  @Test
  void insertKeysIfAbsentDoesNotUndoAWriteThatItDidNotSee() {
    overlap(
        tx -> tx.insertKeysIfAbsent(List.of(key("a", 1))), tx -> tx.putKeys(List.of(key("a", 2))));

    assertThat(findKey("a")).containsExactly(key("a", 2));
  }

  /** With row locks, {@code lockKeys} need only keep out others that call it. */
  @Test
  void withoutRowLocksALockedNameIsAlsoSafeFromAPlainDelete() {
    assumeThat(type.isolation).isNotEqualTo(StoreType.Isolation.ROW_LOCKS);
    put(key("a", 50));

    overlap(TransactionsContractTest::increment, tx -> tx.deleteKeys(List.of("a")));

    assertThat(findKey("a")).isSubsetOf(key("a", 1));
  }

  @Test
  void workThatLocksNoKeyDoesNotRunAgainBecauseAnotherWroteIt() {
    insert(ready(1));
    AtomicLong runs = new AtomicLong();

    overlap(
        tx -> {
          runs.incrementAndGet();
          tx.findKeys(List.of("a"));
          tx.putKeys(List.of(key("a", 1)));
          tx.apply(List.of(ended(ready(1), DEAD)));
        },
        tx -> tx.putKeys(List.of(key("a", 2))));

    assertThat(runs).hasValue(1);
  }

  @Test
  void lockGivesRowsKeysAndTheFirstEntriesOfEachKeysList() {
    insert(ready(1), ready(2), ready(3), ready(4));
    put(key("a", 1));
    List<ListEntry> list =
        List.of(new ListEntry("a", 1, 3), new ListEntry("a", 2, 2), new ListEntry("a", 3, 4));
    write(tx -> tx.addEntries(list));

    Transaction.Locked found = query(tx -> tx.lock(List.of(1L, 9L), Map.of("a", 2, "absent", 0)));

    assertThat(ids(found.rows())).containsExactly(1L);
    assertThat(found.keys()).containsExactly(key("a", 1));
    assertThat(found.entries()).isEqualTo(list.subList(0, 2));
    assertThat(ids(found.listed())).isSubsetOf(2L, 3L);
  }

  /** So a caller's long transaction holds up no worker. */
  @Test
  void withRowLocksReadsAndClaimsAndTheCallsThatTryNeverWait() {
    assumeThat(type.isolation).isEqualTo(StoreType.Isolation.ROW_LOCKS);
    insert(ready(1), ready(2), row(3, NOW + 1, OPTIONS), row(4, NOW + 1, OPTIONS));
    put(key("inserted", 1));

    write(
        holder -> {
          lock(holder, 1L, 3L);
          holder.lockKeys(List.of("locked"), true);
          holder.insertKeysIfAbsent(List.of(key("inserted", 1)));
          CompletableFuture.runAsync(
                  () ->
                      write(
                          tx -> {
                            assertThat(ids(peek(tx, 1L))).containsExactly(1L);
                            assertThat(ids(tryLock(tx, 1L, 2L))).containsExactly(2L);

                            assertThat(
                                    ids(
                                        tx.lockFirst(
                                            partition(SCHEDULED), Cursor.FIRST, NOW + 1, 1)))
                                .containsExactly(4L);
                            assertThat(tx.lockKeys(List.of("locked"), false)).isEmpty();
                            assertThat(tx.tryDeleteKeys(List.of(key("inserted", 1)))).isEmpty();
                            assertThat(ids(tx.claim(Map.of(QUEUE, 1), WORKER))).containsExactly(2L);
                          }),
                  NEW_THREAD)
              .join();
        });
  }

  /**
   * Runs the second transaction between the first one's work and its commit. The store may make the
   * second wait, fail it as busy, or run the first again. The cases hold whichever it does.
   */
  private void overlap(Consumer<Transaction> first, Consumer<Transaction> second) {
    CompletableFuture<Boolean> start = new CompletableFuture<>();
    CompletableFuture<Void> other = start.thenRunAsync(() -> write(second), NEW_THREAD);
    write(
        tx -> {
          first.accept(tx);
          if (start.complete(true)) {
            long millis = type.isolation == StoreType.Isolation.OPTIMISTIC ? 60_000 : 30;
            other
                .handle((done, failure) -> true)
                .completeOnTimeout(false, millis, TimeUnit.MILLISECONDS)
                .join();
          }
        });
    try {
      other.join();
    } catch (CompletionException e) {
      assertThat(e.getCause())
          .isInstanceOfSatisfying(
              StoreException.class,
              busy ->
                  assertThat(busy.kind)
                      .isIn(StoreException.Kind.BUSY, StoreException.Kind.KEY_LOCKED));
      write(second);
    }
  }
}

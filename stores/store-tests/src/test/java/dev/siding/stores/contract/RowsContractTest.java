package dev.siding.stores.contract;

import static dev.siding.JobState.BLOCKED;
import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.READY;
import static dev.siding.JobState.RUNNING;
import static dev.siding.JobState.SCHEDULED;
import static dev.siding.JobState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.JobOptions;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.StoreException;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Inserting, changing and deleting rows, and their records. */
class RowsContractTest extends StoreContract {
  private static final Notes NOTES =
      Notes.NONE.with(Notes.Mark.AWAITED, true).withLost(2).withSaved("a", "line\nbreak");
  private static final Set<JobRecord.Kind> ALL_KINDS = Set.of(JobRecord.Kind.values());

  /** A shared store is given only rows that were never claimed: version, attempts and worker 0. */
  @Test
  void anInsertedRowComesBackWhole() {
    JobOptions options = OPTIONS.priority(-3).unique("ü").meta("tenant", "a\nb").maxAttempts(4);
    JobSpec spec = new JobSpec("example.Outer$Mail", "{ \"b\": \"é😀\",\n\"a\": 1.0 }", options);
    JobRow row =
        new JobRow(
            Long.MAX_VALUE - 1, spec, BLOCKED, NOW + 1, NOW + 2, NOW + 3, 0, 0, 0, 0, 0, NOTES);

    insert(row);

    assertSameRow(find(row.id()), row);
    assertThat(reader.find(1)).isEmpty();
  }

  /** This is how a push whose answer was lost is known. It repeats the same rows, in order. */
  @Test
  void repeatingAnInsertFailsAsADuplicateAndWritesNothing() {
    shared();
    insert(ready(1), ready(2));

    assertThatThrownBy(
            () ->
                write(
                    tx -> {
                      tx.putKeys(List.of(key("a", 1)));
                      tx.insert(List.of(ready(1), ready(2)));
                    }))
        .isInstanceOfSatisfying(
            StoreException.class, e -> assertThat(e.kind).isEqualTo(StoreException.Kind.DUPLICATE));
    assertThat(findKey("a")).isEmpty();
  }

  @Test
  void readingByIdLeavesOutTheRowsThatDoNotExist() {
    insert(ready(1), ready(2), ready(3));

    assertThat(ids(query(tx -> peek(tx, 3L, 9L, 1L)))).containsExactlyInAnyOrder(1L, 3L);
    assertThat(ids(query(tx -> lock(tx, 3L, 9L, 1L)))).containsExactlyInAnyOrder(1L, 3L);
    assertThat(ids(query(tx -> tryLock(tx, 3L, 9L, 1L)))).containsExactlyInAnyOrder(1L, 3L);
  }

  /**
   * Every other column comes as it was read, so a store may write it or not. The payload is the
   * exception: a locked row may lack it, and then it must not be written.
   */
  @Test
  void applyWritesStateAtDueAttemptsNotesAndVersionAndLeavesTheRest() {
    insert(row(1, NOW, OPTIONS.priority(5).meta("a", "b")));
    clock.set(NOW + 10);
    JobRow claimed = claim(1).get(0);

    List<Long> stale =
        query(tx -> tx.apply(List.of(lock(tx, 1L).get(0).waiting(NOW + 99, NOW, 3, NOTES))));

    assertThat(stale).isEmpty();
    assertSameRow(
        find(1),
        new JobRow(
            1,
            claimed.spec(),
            SCHEDULED,
            NOW + 99,
            NOW,
            NOW + 99,
            NOW + 10,
            3,
            WORKER,
            1,
            2,
            NOTES));
    assertThat(idsIn(RUNNING)).isEmpty();
    assertThat(idsIn(SCHEDULED)).containsExactly(1L);
  }

  /** A newer version may know the option, and the job must never run without it. */
  @Test
  void applyLeavesOptionsThatCouldNotBeRead() throws SQLException {
    shared();
    insert(row(1, NOW, OPTIONS.unique("a")));
    if (type.isSql()) {
      try (Connection connection = DriverManager.getConnection(url);
          Statement statement = connection.createStatement()) {
        statement.executeUpdate("UPDATE siding_jobs SET options = replace(options, 'unique', 'x')");
      }
    } else {
      try (Jedis redis = new Jedis(URI.create(url))) {
        redis
            .hgetAll("siding:jobs")
            .forEach((id, text) -> redis.hset("siding:jobs", id, text.replace("unique", "x")));
      }
    }
    JobRow claimed = claim(1).get(0);
    assertThat(claimed.spec().defect).isNotNull();

    write(tx -> tx.apply(List.of(claimed.ended(DEAD, NOW, 1, NOTES))));

    assertThat(find(1).state()).isEqualTo(DEAD);
    assertThat(find(1).notes()).isEqualTo(NOTES);
    assertThat(find(1).spec().defect).isNotNull();
  }

  /** No lock is needed: an outcome is written from the row that its claim returned. */
  @Test
  void applySkipsAndReturnsRowsWithAnotherVersionOrWorkerOrNoRowAndWritesTheOthers() {
    insert(ready(1), ready(2), ready(3));
    claim(3);
    JobRow current = find(1);
    JobRow outdated = find(2);
    JobRow anothers = ready(3).claimed(WORKER + 1, NOW);
    write(tx -> tx.apply(List.of(outdated.noting(NOTES))));
    List<JobRow> outcomes =
        List.of(current, outdated, anothers, ready(4)).stream()
            .map(row -> ended(row, SUCCEEDED))
            .toList();

    assertThat(query(tx -> tx.apply(outcomes)).stream()).containsExactlyInAnyOrder(2L, 3L, 4L);

    assertThat(idsIn(SUCCEEDED)).containsExactly(1L);
    assertThat(idsIn(RUNNING)).containsExactly(2L, 3L);
  }

  @Test
  void aRowCanBeInsertedAndChangedRepeatedlyInOneTransaction() {
    write(
        tx -> {
          tx.insert(List.of(ready(1)));
          tx.apply(List.of(lock(tx, 1L).get(0).noting(NOTES)));
          tx.apply(List.of(ended(peek(tx, 1L).get(0), DEAD)));
        });

    assertSameRow(find(1), ended(ready(1).noting(NOTES), DEAD));
    assertThat(idsIn(READY)).isEmpty();
  }

  @Test
  void aRecordReplacesTheOneWithItsJobKindAndName() {
    insert(ready(1), ready(2));
    JobRecord otherName = record(1, JobRecord.Kind.STEP, "a b", "old");
    JobRecord otherKind = record(1, JobRecord.Kind.STATUS, "a", "old");
    JobRecord otherJob = record(2, JobRecord.Kind.STEP, "a", "old");
    JobRecord replacement = record(1, JobRecord.Kind.STEP, "a", "new");
    putRecords(otherName, otherKind, otherJob, record(1, JobRecord.Kind.STEP, "a", "old"));

    putRecords(replacement);

    assertThat(reader.records(List.of(1L, 2L), ALL_KINDS))
        .containsExactlyInAnyOrder(otherName, otherKind, otherJob, replacement);
    assertThat(reader.records(List.of(1L), Set.of(JobRecord.Kind.STEP)))
        .containsExactlyInAnyOrder(otherName, replacement);
    assertThat(find(1).version()).isZero();
  }

  @Test
  void deleteRemovesARowWithItsRecordsButNotItsListEntries() {
    insert(ready(1), ready(2));
    JobRecord kept = record(2, JobRecord.Kind.ERROR, "1", "failed");
    putRecords(record(1, JobRecord.Kind.ERROR, "1", "failed"), kept);
    write(tx -> tx.addEntries(List.of(new ListEntry("list", 0, 1))));

    List<JobRow> afterwards =
        query(
            tx -> {
              tx.delete(lock(tx, 1L));
              return peek(tx, 1L);
            });

    assertThat(afterwards).isEmpty();
    assertThat(reader.find(1)).isEmpty();
    assertThat(idsIn(READY)).containsExactly(2L);
    assertThat(reader.records(List.of(1L, 2L), ALL_KINDS)).containsExactly(kept);
    assertThat(reader.entries(ListEntry.start("list"), 9)).hasSize(1);
  }

  private void putRecords(JobRecord... records) {
    write(
        tx -> {
          lock(tx, 1L, 2L);
          tx.putRecords(List.of(records));
        });
  }

  private static JobRecord record(long job, JobRecord.Kind kind, String name, String field) {
    return new JobRecord(job, kind, name, Map.of(field, "é\n\"value\""));
  }
}

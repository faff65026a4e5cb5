package dev.siding.stores.contract;

import static dev.siding.JobState.READY;
import static dev.siding.JobState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What only a store that several processes share must do. */
class SharedStoreContractTest extends StoreContract {
  @Test
  void blocksRiseAcrossProcessesAndKeepUpWithTheStoresOwnClock() {
    SharedStore first = shared();
    try (SharedStore second = type.open(url, null)) {
      Instant since = Instant.EPOCH.plus(Micros.duration(second.reader().now())).minusSeconds(1000);

      List<Long> blocks =
          List.of(first.reserveBlock(since), second.reserveBlock(since), first.reserveBlock(since));

      assertThat(blocks).isSorted().doesNotHaveDuplicates().allMatch(block -> block >= 1000);
    }
  }

  /** A store may always decline, and the rows then go through {@code write}. */
  @Test
  void appendStampsRowsWithTheStoresTimeOrDoesNothing() {
    shared();
    try (SharedStore ownClock = type.open(url, null)) {
      JobSpec spec = ready(1).spec();
      long before = ownClock.reader().now();

      if (ownClock.append(List.of(JobRow.fresh(1, spec, 0, 0)), null)) {
        long pushed = find(1).pushed();
        assertThat(pushed).isBetween(before - 1000, ownClock.reader().now());
        assertSameRow(find(1), JobRow.fresh(1, spec, pushed, pushed));
      } else {
        assertThat(reader.find(1)).isEmpty();
      }
    }
  }

  @Test
  void runningRowsAreListedByWorkerAndVersionsById() {
    SharedStore shared = shared();
    insert(ready(1), ready(2), ready(3), row(4, NOW, OPTIONS.queue("other")));
    JobRow done = ended(claim(2).get(0), SUCCEEDED);
    write(tx -> tx.apply(List.of(done)));
    write(tx -> tx.claim(Map.of("other", 1), WORKER + 1));

    assertThat(shared.runningByWorker())
        .isEqualTo(Map.of(WORKER, List.of(2L), WORKER + 1, List.of(4L)));
    assertThat(shared.versions(List.of(1L, 2L, 3L, 9L))).isEqualTo(Map.of(1L, 2, 2L, 1, 3L, 0));
  }

  /** A key's counter is the same at every renewal, so a store need not write it again. */
  @Test
  void aRenewalWritesItsKeyWithTheStoresTimeAndReturnsItAmongTheOthers() {
    SharedStore shared = shared();
    put(key("lease/1", 1), key("other", 1));
    try (SharedStore.Heartbeat heartbeat = shared.openHeartbeat(Duration.ofMinutes(1))) {
      heartbeat.renew(new KeyRecord("lease/2", 5, 0, "old"), "lease/");
      clock.set(NOW + 1);

      StoreReader.Snapshot seen = heartbeat.renew(new KeyRecord("lease/2", 5, 0, "new"), "lease/");

      assertThat(seen.now()).isEqualTo(NOW + 1);
      assertThat(seen.keys())
          .containsExactlyInAnyOrder(
              key("lease/1", 1), new KeyRecord("lease/2", 5, NOW + 1, "new"));
    }
  }

  @Test
  void workWithinACallersTransactionCommitsAndRollsBackWithIt() throws SQLException {
    assumeThat(type.isSql()).isTrue();
    try (Connection connection = DriverManager.getConnection(url)) {
      connection.setAutoCommit(false);

      insertWithin(connection, ready(1));
      connection.rollback();
      insertWithin(connection, ready(2));
      assertThat(idsIn(READY)).isEmpty();
      connection.commit();

      assertThat(idsIn(READY)).containsExactly(2L);
      assertThat(connection.getAutoCommit()).isFalse();
    }
  }

  @Test
  void aConnectionInAutoCommitModeIsRefused() throws SQLException {
    assumeThat(type.isSql()).isTrue();
    try (Connection connection = DriverManager.getConnection(url)) {
      assertThatThrownBy(() -> shared().checkWithin(connection))
          .hasMessageContaining("auto-commit");
      assertThatThrownBy(() -> insertWithin(connection, ready(1)))
          .hasMessageContaining("auto-commit");
    }
  }

  private void insertWithin(Connection connection, JobRow row) {
    shared()
        .within(
            connection,
            tx -> {
              tx.insert(List.of(row));
              return true;
            });
  }
}

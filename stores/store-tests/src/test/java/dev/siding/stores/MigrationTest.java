package dev.siding.stores;

import static dev.siding.stores.Deployment.eventually;
import static dev.siding.stores.Upgrade.NO_WORKERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.Queues;
import dev.siding.fixtures.ChildJvm;
import dev.siding.internal.engine.AdminClient;
import dev.siding.internal.store.SharedStore;
import dev.siding.stores.UpgradedJobs.Plain;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Opens a store that the {@link Release} has written, whose worker was then killed. */
class MigrationTest {
  private static final JobOptions LATER = JobOptions.defaults().delay(Duration.ofDays(1));

  @TempDir Path directory;

  @ParameterizedTest(name = "{0}, by hand: {1}")
  @CsvSource({"SQLITE,false", "POSTGRES,false", "REDIS,false", "SQLITE,true", "POSTGRES,true"})
  @Execution(ExecutionMode.CONCURRENT)
  void showsTheSameAndRunsOn(Stores store, boolean byHand) throws Exception {
    try (Upgrade upgrade = new Upgrade(store, directory)) {
      int failures = byHand ? 12 : 102;
      List<String> before = storeEverything(upgrade, failures);
      if (byHand) {
        upgrade.runSqlByHand();
      }
      assertThatThrownBy(() -> AdminClient.open(upgrade.settings()))
          .hasMessageContaining("siding migrate");
      assertThat(upgrade.format()).isEqualTo(byHand ? 2 : 1);

      Queue queue = upgrade.open(NO_WORKERS);
      UpgradedApp app = new UpgradedApp(queue);
      assertThat(app.shown()).containsExactlyElementsOf(before);
      assertThat(app.jobs().map(job -> job.state())).contains(JobState.values());
      AdminClient.open(upgrade.settings()).close();
      if (store != Stores.REDIS) {
        assertThat(
                upgrade.database.column(
                    "SELECT notes FROM (SELECT id, type, payload, notes FROM siding_jobs WHERE"
                        + " state = 5) AS dead"))
            .hasSize(4)
            .anyMatch(notes -> notes.contains("attempt 3 of dead"));
      }

      checkKeysHold(queue, app);
      checkParentsHold(upgrade, queue.admin(), app);
      checkJobsRunOn(upgrade, queue.admin(), app);
      assertThat(app.job("often").errors()).hasSize(Math.min(failures, 100));
      checkParentsAreKept(upgrade, app);
    }
  }

  /** A push inside a transaction leaves it to a worker to look at the parents. */
  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void runsAChildWhoseParentSucceededAndLeftNoTombstone() throws Exception {
    try (Upgrade upgrade = new Upgrade(Stores.SQLITE, directory)) {
      ChildJvm worker = upgrade.start(upgrade.old());
      Upgrade.tell(worker, "samples");
      Upgrade.stop(worker);
      Upgrade.tell(
          upgrade.start(upgrade.old(NO_WORKERS)), "child-of succeeded", "delete succeeded");
      upgrade.open();
      eventually().untilAsserted(() -> assertThat(upgrade.said).containsExactly("child"));
    }
  }

  /** Returns what the release's admin showed. */
  private static List<String> storeEverything(Upgrade upgrade, int failures)
      throws IOException, SQLException {
    ChildJvm old = upgrade.start(upgrade.old("siding.lease=5m").args("with a schedule"));
    Upgrade.tell(old, "everything " + failures, "show");
    Upgrade.kill(old);
    upgrade.shortenLeases();
    return old.stdout().stream()
        .filter(line -> line.startsWith(UpgradedApp.SHOWN))
        .map(line -> line.substring(UpgradedApp.SHOWN.length()))
        .toList();
  }

  private static void checkKeysHold(Queue queue, UpgradedApp app) {
    Plain another = new Plain("another");
    assertThat(queue.push(another, LATER.unique("u")).id()).isEqualTo(app.id("unique"));
    assertThat(queue.push(another, LATER.coalesce("c")).id()).isEqualTo(app.id("coalesced"));
    assertThat(queue.push(another, LATER.coalesce("resumed")).duplicate()).isFalse();
    JobHandle limited = queue.push(another, JobOptions.defaults().concurrency("one", 1));
    assertThat(limited.state()).isEqualTo(JobState.BLOCKED);
    limited.cancel();
  }

  private static void checkParentsHold(Upgrade upgrade, QueueAdmin admin, UpgradedApp app)
      throws SQLException {
    assertThat(admin.retry(app.id("of-deleted"))).isFalse();
    forgetTombstones(upgrade);
    assertThat(admin.retry(app.id("of-deleted"))).as("a week later").isFalse();
    assertThat(admin.retry(app.id("of-cancelled"))).isFalse();
    for (String name : List.of("cancelled", "of-cancelled", "of-waiting", "of-pruned")) {
      assertThat(admin.retry(app.id(name))).as(name).isTrue();
    }
    for (String name : List.of("of-cancelled", "of-waiting")) {
      assertThat(app.job(name).state()).as(name).isEqualTo(JobState.BLOCKED);
    }
  }

  private static void forgetTombstones(Upgrade upgrade) throws SQLException {
    try (SharedStore store = upgrade.openStore()) {
      List<String> names =
          upgrade.database.keyNames().stream().filter(name -> name.startsWith("gone/")).toList();
      store.write(
          tx -> {
            tx.deleteKeys(names);
            return names;
          });
    }
  }

  private static void checkJobsRunOn(Upgrade upgrade, QueueAdmin admin, UpgradedApp app) {
    Stream.of("retrying", "often", "dead", "dead-member", "waiting")
        .map(app::id)
        .forEach(admin::retry);
    admin.resume("paused");
    upgrade.open(UpgradedApp.scheduled(Queues.builder().properties(upgrade.properties())));
    eventually()
        .untilAsserted(
            () ->
                assertThat(upgrade.said)
                    .containsExactlyInAnyOrder(
                        "running copies from 40",
                        "retrying copies from 40",
                        "dead copies from 40",
                        "t0ken [Card[number=4111], Voucher[cents=5]]",
                        "often",
                        "limited",
                        "unique",
                        "coalesced",
                        "first",
                        "second",
                        "child",
                        "waiting",
                        "of-waiting",
                        "cancelled",
                        "of-cancelled",
                        "of-pruned",
                        "dead-member",
                        "late-member",
                        "on-success",
                        "on-end"));
    assertThat(upgrade.said)
        .containsSubsequence("running copies from 40", "limited")
        .containsSubsequence("first", "second")
        .containsSubsequence("dead copies from 40", "child")
        .containsSubsequence("waiting", "of-waiting")
        .containsSubsequence("cancelled", "of-cancelled")
        .containsSubsequence("late-member", "on-success");
    assertThat(app.job("over-rate").startedAt()).isEmpty();
  }

  private static void checkParentsAreKept(Upgrade upgrade, UpgradedApp app) {
    upgrade.open("siding.keep-succeeded=1ms", "siding.push-timeout=1s");
    eventually()
        .untilAsserted(
            () ->
                assertThat(app.jobs().map(job -> job.meta().get("name")))
                    .doesNotContain("unneeded"));
    assertThat(app.job("kept").result()).hasValue("so far " + UpgradedJobs.ODD);
  }
}

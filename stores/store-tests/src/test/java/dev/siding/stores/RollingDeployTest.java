package dev.siding.stores;

import static dev.siding.stores.Deployment.eventually;
import static dev.siding.stores.Deployment.throughout;
import static dev.siding.stores.Upgrade.NO_WORKERS;
import static dev.siding.stores.Upgrade.tell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.ChildJvm.Signal;
import dev.siding.stores.UpgradedJobs.Plain;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Processes of the {@link Release} that are still there when a new one starts. */
class RollingDeployTest {
  @TempDir Path directory;

  @OnEachStore
  void waitsForOldWorkersWhileOldPushersGoOn(Stores store) throws Exception {
    try (Upgrade upgrade = new Upgrade(store, directory)) {
      ChildJvm worker = upgrade.start(upgrade.old("siding.lease=1m"));
      ChildJvm pusher = upgrade.start(upgrade.old(NO_WORKERS));
      tell(worker, "dead early", "dead late", "dead unwanted");
      tell(pusher, "push before");
      ChildJvm current = upgrade.start(upgrade.current(NO_WORKERS));
      assertThat(current.awaitLine("waits for the workers")).containsPattern("stop: \\d+");
      tell(pusher, "push waiting");
      eventually().untilAsserted(() -> assertThat(ranIn(worker)).containsAll(jobsOf("waiting")));
      assertThat(upgrade.format()).isEqualTo(1);
      assertThat(upgrade.database.keyNames()).doesNotContain("migration");
      assertThat(current.stdout()).doesNotContain("started");

      List<String> rounds = new ArrayList<>(List.of("before", "waiting"));
      if (store == Stores.POSTGRES) {
        try (Connection open = upgrade.database.begin()) {
          Database.column(open, "SELECT name FROM siding_keys");
          Upgrade.stop(worker);
          current.awaitLine("waits for a transaction");
          rounds.add("held");
          tell(pusher, "push held");
        }
      } else {
        Upgrade.stop(worker);
      }
      tell(pusher, "retry early");
      do {
        rounds.add("during" + rounds.size());
        tell(pusher, "push " + rounds.get(rounds.size() - 1));
      } while (!current.stdout().contains("started") && rounds.size() < 50);
      current.awaitLine("started");

      rounds.add("after");
      tell(pusher, "push after", "retry late", "delete unwanted", "cancel before-later");
      tell(pusher, "retry after-later", "delete waiting-later");
      Queue queue = upgrade.open();
      List<String> expected =
          new ArrayList<>(List.of("early copies from 40", "late copies from 40", "after-later"));
      rounds.forEach(round -> expected.addAll(jobsOf(round)));
      List<String> ranBefore =
          ranIn(worker).stream().filter(line -> line.matches("(before|waiting) .*")).toList();
      eventually()
          .untilAsserted(
              () ->
                  assertThat(Stream.concat(ranBefore.stream(), upgrade.said.stream()))
                      .containsExactlyInAnyOrderElementsOf(expected));
      assertThat(upgrade.said).containsSubsequence("after keyed", "after child");
      UpgradedApp app = new UpgradedApp(queue);
      eventually().until(() -> queue.admin().count(JobState.RUNNING) == 0);
      assertThat(app.job("early").errors()).hasSize(3);
      assertThat(app.job("late").errors()).hasSize(3);
      assertThat(app.job("before-later").state()).isEqualTo(JobState.CANCELLED);
      assertThat(app.jobs().map(job -> job.meta().get("name")))
          .doesNotContain("unwanted", "waiting-later");
    }
  }

  private static List<String> jobsOf(String round) {
    return Stream.of("plain", "keyed", "child", "member", "callback", "within")
        .map(job -> round + " " + job)
        .toList();
  }

  private static List<String> ranIn(ChildJvm app) {
    return app.stdout().stream()
        .filter(line -> line.startsWith("job "))
        .map(line -> line.substring("job ".length()))
        .toList();
  }

  @OnEachStore
  void goesOnPastAFrozenWorkerWhichIsThenShutOutOrNamed(Stores store) throws Exception {
    try (Upgrade upgrade = new Upgrade(store, directory)) {
      ChildJvm worker = upgrade.start(upgrade.old("siding.lease=2s"));
      tell(worker, "dead dead");
      freeze(upgrade, worker);
      Queue queue = upgrade.open(NO_WORKERS);
      JobHandle job = queue.push(new Plain("new"), JobOptions.defaults());
      worker.signal(Signal.CONT);
      if (store == Stores.REDIS) {
        eventually()
            .untilAsserted(
                () ->
                    assertThat(queue.admin().trouble())
                        .anyMatch(cause -> cause.contains("runs an older Siding")));
      } else {
        worker.awaitLine("renew its lease");
        throughout(1, () -> assertThat(job.state()).isEqualTo(JobState.READY));
      }
      ChildJvm restarted = upgrade.start(upgrade.old());
      assertThat(restarted.awaitExit()).isNotZero();
      assertThat(restarted.stderr()).contains("Upgrade Siding");
    }
  }

  /** One that froze with a lock would hold up the migration until it thawed. */
  private static void freeze(Upgrade upgrade, ChildJvm worker) throws IOException, SQLException {
    if (upgrade.store == Stores.SQLITE) {
      Connection lock = BreakableStore.lockFile(upgrade.url);
      try (lock) {
        worker.signal(Signal.STOP);
      }
      return;
    }
    worker.signal(Signal.STOP);
    if (upgrade.store == Stores.POSTGRES) {
      upgrade.database.column(
          """
          SELECT pg_terminate_backend(pid) FROM pg_stat_activity
          WHERE datname = current_database() AND pid <> pg_backend_pid()
          """);
    }
  }
}

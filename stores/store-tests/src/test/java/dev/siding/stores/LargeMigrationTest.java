package dev.siding.stores;

import static dev.siding.stores.Deployment.eventually;
import static dev.siding.stores.Upgrade.NO_WORKERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Stopwatch;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.QueueAdmin;
import dev.siding.admin.JobFilter;
import dev.siding.admin.JobPage;
import dev.siding.fixtures.ChildJvm;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreReader;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/**
 * Migrates many copies of jobs that the {@link Release} has written. For the full size, run it with
 * {@code -Dmigration.jobs=1000000}.
 */
class LargeMigrationTest {
  private static final int SAMPLES = 5;
  private static final int COPIES = Integer.getInteger("migration.jobs", 10_000) / SAMPLES;
  private static final Duration MAX_WAIT = Deployment.MAX_WAIT.plusMillis(10L * COPIES);

  @TempDir Path directory;

  @OnEachStore
  void losesNothingToAKillAndLetsSeveralProcessesFinish(Stores store) throws Exception {
    try (Upgrade upgrade = new Upgrade(store, directory)) {
      ChildJvm old = upgrade.start(upgrade.old());
      Upgrade.tell(old, "samples");
      Upgrade.stop(old);
      multiply(upgrade);

      Stopwatch watch = Stopwatch.createStarted();
      ChildJvm.Builder migrator = upgrade.current(NO_WORKERS).option("-Xmx256m");
      ChildJvm killed = upgrade.start(migrator);
      eventually()
          .atMost(MAX_WAIT)
          .pollInterval(Duration.ofMillis(Math.max(10, COPIES / 100)))
          .until(() -> !killed.isAlive() || converted(upgrade) > COPIES / 4);
      Upgrade.kill(killed);
      System.out.printf("%s: killed after %s, at %d jobs%n", store, watch, converted(upgrade));
      assertThatThrownBy(upgrade::openStore).hasMessageContaining("has not finished");

      List<ChildJvm> others = List.of(upgrade.start(migrator), upgrade.start(migrator));
      others.forEach(other -> Upgrade.awaitLine(other, "started", MAX_WAIT));
      System.out.printf("%s: migrated %d jobs in %s%n", store, COPIES * SAMPLES, watch);
      checkEveryJob(upgrade);
    }
  }

  /** A copy's id differs from its sample's in the block, which is lower. */
  private static void multiply(Upgrade upgrade) throws SQLException {
    if (upgrade.store != Stores.REDIS) {
      String columns =
          "at, pushed, due, started, worker, rank, priority, attempts, claim, version, state,"
              + " queue, type, payload, options, notes";
      upgrade.database.run(
          """
          WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < %d)
          INSERT INTO siding_jobs (id, %2$s)
          SELECT n * 4294967296 + id %% 4294967296, %2$s FROM copies, siding_jobs
          """
              .formatted(COPIES - 1, columns));
      return;
    }
    try (Jedis redis = upgrade.redis()) {
      for (String id : redis.hkeys("siding:jobs")) {
        for (int first = 1; first < COPIES; first += 1000) {
          redis.eval(
              """
              local row = redis.call('HGET', 'siding:jobs', ARGV[1])
              local payload = redis.call('HGET', 'siding:payloads', ARGV[1])
              local partition = 'siding:line:' .. row:sub(25, 25) .. ':' .. row:match('[^\\n]*', 74)
              for n = ARGV[2], ARGV[3] do
                local id = string.format('%08x', n) .. ARGV[1]:sub(9)
                redis.call('HSET', 'siding:jobs', id, row)
                redis.call('HSET', 'siding:payloads', id, payload)
                redis.call('ZADD', partition, 0, row:sub(26, 49) .. id)
              end
              """,
              0, id, Integer.toString(first), Integer.toString(Math.min(first + 1000, COPIES) - 1));
        }
      }
    }
  }

  /** About how many jobs have records. */
  private static long converted(Upgrade upgrade) throws SQLException {
    if (upgrade.store == Stores.REDIS) {
      try (Jedis redis = upgrade.redis()) {
        return redis.dbSize();
      }
    }
    return upgrade.format() == 1
        ? 0
        : Sql.numbers(upgrade.url, "SELECT count(*) FROM siding_records WHERE name = 'progress'")
            .get(0);
  }

  private static void checkEveryJob(Upgrade upgrade) {
    QueueAdmin admin = upgrade.open(NO_WORKERS).admin();
    Multiset<String> found = HashMultiset.create();
    try (SharedStore store = upgrade.openStore()) {
      for (JobState state : JobState.values()) {
        JobFilter filter = JobFilter.in(state).limit(1000);
        JobPage page = admin.list(filter);
        count(store.reader(), page.jobs(), found);
        while (page.next().isPresent()) {
          page = admin.list(filter.after(page.next().orElseThrow()));
          count(store.reader(), page.jobs(), found);
        }
      }
    }
    assertThat(found.elementSet())
        .containsExactlyInAnyOrder(
            "a READY: 0 traces, 0 steps, 0 done, result false",
            "b READY: 0 traces, 0 steps, 0 done, result false",
            "c READY: 0 traces, 0 steps, 0 done, result false",
            "succeeded SUCCEEDED: 0 traces, 3 steps, 40 done, result true",
            "dead DEAD: 3 traces, 3 steps, 40 done, result true");
    assertThat(found.entrySet()).allMatch(kind -> kind.getCount() == COPIES);
  }

  private static void count(StoreReader reader, List<JobInfo> jobs, Multiset<String> found) {
    List<Long> ids = Lists.transform(jobs, job -> Long.valueOf(job.id()));
    Multimap<Long, JobRecord> steps =
        Multimaps.index(reader.records(ids, Set.of(JobRecord.Kind.STEP)), JobRecord::job);
    for (JobInfo job : jobs) {
      found.add(
          "%s %s: %d traces, %d steps, %d done, result %b"
              .formatted(
                  job.meta().get("name"),
                  job.state(),
                  job.errors().stream().filter(e -> e.stackTrace().contains("Import.copy")).count(),
                  steps.get(Long.valueOf(job.id())).size(),
                  job.progress().map(JobInfo.Progress::done).orElse(0L),
                  job.result().isPresent()));
    }
  }
}

package dev.siding.stores;

import static dev.siding.JobState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.fixtures.ChildJvm;
import java.io.IOException;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ManyProcessesTest extends StoreFixture {
  record Shout(String words) implements Job {
    @Override
    public void run() {
      System.out.println("ran " + words);
    }
  }

  /**
   * Pushes the given number of jobs, one by one on several threads, and works until told to stop.
   */
  static final class Member {
    public static void main(String[] args) throws IOException {
      System.out.println("starting");
      try (Queue queue = Queues.load()) {
        IntStream.range(0, Integer.parseInt(args[0]))
            .parallel()
            .forEach(job -> queue.push(new Shout(UUID.randomUUID().toString())));
        System.out.println("pushed");
        System.in.read();
      }
    }
  }

  private final List<ChildJvm> children = new ArrayList<>();

  @AfterEach
  void endChildren() throws IOException {
    for (ChildJvm child : children) {
      child.close();
    }
  }

  @CanIgnoreReturnValue
  private ChildJvm start(Database database, int jobs, String... settings) throws IOException {
    ChildJvm child =
        Stores.child(Member.class, Stores.settings(database.url(), settings))
            .property("java.util.concurrent.ForkJoinPool.common.parallelism", "3")
            .args(String.valueOf(jobs))
            .start();
    children.add(child);
    return child;
  }

  @Test
  void processesOnOneSqliteFileRunEveryJobOnceAndNeverFindItBusy() throws Exception {
    Database database = empty(Stores.SQLITE);
    for (int process = 0; process < 3; process++) {
      start(database, 500, "siding.workers=4");
    }
    children.forEach(child -> child.awaitLine("pushed"));
    try (Queue queue = database.pusher()) {
      patiently().until(() -> queue.admin().count(SUCCEEDED) == 1500);
    }

    List<String> output = new ArrayList<>();
    for (ChildJvm child : children) {
      child.send("stop");
      assertThat(child.awaitExit()).isZero();
      assertThat(child.stderr() + child.stdout()).doesNotContain("BUSY", "Siding cannot");
      output.addAll(child.stdout());
    }
    assertThat(output)
        .filteredOn(line -> line.startsWith("ran "))
        .hasSize(1500)
        .doesNotHaveDuplicates();
  }

  @OnSqlStores
  void eightProcessesMigrateAnEmptyDatabaseOnceThoughOneIsKilled(Stores store) throws Exception {
    Database database = empty(store);
    String[] settings = {"siding.workers=0", "siding.push-timeout=60s"};
    try (Connection obstacle = database.begin()) {
      // This holds up SQLite's migration at its start, and PostgreSQL's at its second table.
      Database.run(obstacle, "CREATE TABLE siding_keys (name text)");
      ChildJvm victim = start(database, 1, settings);
      awaitHeldUp(database, store);
      while (children.size() < 8) {
        start(database, 1, settings);
      }
      awaitHeldUp(database, store);

      victim.signal(ChildJvm.Signal.KILL);
      victim.awaitExit();
      obstacle.rollback();
    }

    children.subList(1, 8).forEach(child -> child.awaitLine("pushed"));
    assertThat(database.column("SELECT version FROM siding_format")).hasSize(1);
    assertThat(database.jobIds()).hasSize(7);
  }

  private void awaitHeldUp(Database database, Stores store) {
    children.forEach(child -> child.awaitLine("starting"));
    if (store == Stores.POSTGRES) {
      String waiting =
          "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type"
              + " = 'Lock'";
      patiently().until(() -> database.column(waiting).size() == children.size());
    }
  }
}

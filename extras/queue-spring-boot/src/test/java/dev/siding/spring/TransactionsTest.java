package dev.siding.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.Uninterruptibles;
import com.zaxxer.hikari.HikariDataSource;
import dev.siding.ErrorHandler;
import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.fixtures.Postgres;
import dev.siding.fixtures.Redis;
import dev.siding.inline.TestQueue;
import dev.siding.spring.App.Note;
import dev.siding.spring.App.Part;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

class TransactionsTest {
  enum Arrangement {
    POSTGRES(true),
    POSTGRES_JPA(true),
    POSTGRES_WITHOUT_AUTOCOMMIT(true, "--spring.datasource.hikari.auto-commit=false"),
    SQLITE(true),
    ANOTHER_DATABASE(false),
    REDIS(false),
    THREADED(false, "--siding.backend=threaded"),
    INLINE(false, "--siding.backend=inline"),
    TEST(false, "--siding.backend=test");

    final boolean joins;
    final ImmutableList<String> settings;

    Arrangement(boolean joins, String... settings) {
      this.joins = joins;
      this.settings = ImmutableList.copyOf(settings);
    }
  }

  @TempDir private Path directory;
  private ConfigurableApplicationContext context;
  private Queue queue;

  private void start(Arrangement arrangement, String... more) {
    String file = "jdbc:sqlite:" + directory.resolve("jobs.db");
    List<String> settings = new ArrayList<>(arrangement.settings);
    settings.addAll(List.of(more));
    settings.add(
        "--spring.datasource.url="
            + (arrangement == Arrangement.SQLITE
                ? file + "?transaction_mode=IMMEDIATE"
                : Postgres.shared().newDatabase()));
    settings.add("--spring.datasource.username=" + Postgres.USER);
    if (arrangement == Arrangement.ANOTHER_DATABASE || arrangement == Arrangement.REDIS) {
      settings.add(
          "--siding.url="
              + (arrangement == Arrangement.REDIS ? Redis.shared().newDatabase() : file));
    }
    context =
        (arrangement == Arrangement.POSTGRES_JPA
                ? App.with(Part.JDBC, Part.JPA)
                : App.with(Part.JDBC))
            .run(settings.toArray(String[]::new));
    queue = context.getBean(Queue.class);
  }

  @AfterEach
  void close() {
    context.close();
  }

  private TransactionTemplate transaction() {
    return new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
  }

  private void commit(Runnable work) {
    transaction().executeWithoutResult(status -> work.run());
  }

  private void rollBack(int propagation, Runnable work) {
    TransactionTemplate transaction = transaction();
    transaction.setPropagationBehavior(propagation);
    transaction.executeWithoutResult(
        status -> {
          work.run();
          status.setRollbackOnly();
        });
  }

  private void push(String name) {
    queue.push(new Note(name));
  }

  private void pushEveryWay(String name) {
    push(name + " one");
    queue.push(new Note(name + " with options"), JobOptions.defaults().unique(name));
    queue.pushAll(List.of(new Note(name + " list")));
    queue.pushAtomically(jobs -> jobs.push(new Note(name + " atomic")));
    queue.pushBatch(
        batch -> {
          batch.push(new Note(name + " member"));
          batch.onEnd(new Note(name + " callback"));
        });
  }

  private void assertOnlyRan(String... names) {
    if (queue instanceof TestQueue test) {
      test.drain();
    }
    await()
        .untilAsserted(
            () -> assertThat(queue.admin().count(JobState.SUCCEEDED)).isEqualTo(names.length));
    assertThat(App.ran(context)).containsExactlyInAnyOrder(names);
    assertThat(EnumSet.complementOf(EnumSet.of(JobState.SUCCEEDED)))
        .allMatch(state -> queue.admin().count(state) == 0);
  }

  @ParameterizedTest
  @EnumSource
  void aJobRunsIfAndOnlyIfItsTransactionCommits(Arrangement arrangement) {
    start(arrangement);
    boolean savepoints = arrangement != Arrangement.POSTGRES_JPA;

    rollBack(TransactionDefinition.PROPAGATION_REQUIRED, () -> pushEveryWay("undone"));
    commit(
        () -> {
          // SQLite has one transaction at a time.
          if (arrangement != Arrangement.SQLITE) {
            rollBack(TransactionDefinition.PROPAGATION_REQUIRES_NEW, () -> push("inner"));
          }
          pushEveryWay("kept");
          if (savepoints) {
            rollBack(TransactionDefinition.PROPAGATION_NESTED, () -> pushEveryWay("nested"));
          }
          assertThat(App.ran(context)).isEmpty();
          assertThat(queue.admin().count(JobState.READY) > 0)
              .isEqualTo(arrangement == Arrangement.TEST);
          if (arrangement.joins) {
            assertThat(
                    context
                        .getBean(JdbcTemplate.class)
                        .queryForObject("SELECT count(*) FROM siding_jobs", Long.class))
                .isEqualTo(6);
          }
        });
    commit(() -> Callbacks.afterCommit(() -> push("after commit")));
    commit(() -> Callbacks.afterCompletion(() -> push("after completion")));
    TransactionTemplate readOnly = transaction();
    readOnly.setReadOnly(true);
    readOnly.executeWithoutResult(status -> push("last"));

    assertOnlyRan(
        "kept one",
        "kept with options",
        "kept list",
        "kept atomic",
        "kept member",
        "kept callback",
        "after commit",
        "after completion",
        "last");
  }

  @Test
  void threadsThatHoldEveryConnectionCanStillPush() throws Exception {
    start(Arrangement.POSTGRES, "--spring.datasource.hikari.maximum-pool-size=5");
    HikariDataSource pool = context.getBean(HikariDataSource.class);
    CountDownLatch starved = new CountDownLatch(1);
    ExecutorService requests = Executors.newFixedThreadPool(8);
    List<Future<?>> answers = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      answers.add(
          requests.submit(
              () ->
                  commit(
                      () -> {
                        Uninterruptibles.awaitUninterruptibly(starved);
                        Callbacks.afterCommit(() -> push("a"));
                      })));
    }
    await().until(() -> pool.getHikariPoolMXBean().getThreadsAwaitingConnection() >= 4);

    starved.countDown();

    for (Future<?> answer : answers) {
      answer.get();
    }
    requests.shutdown();
    assertOnlyRan("a", "a", "a", "a", "a", "a", "a", "a");
  }

  @Test
  void aJobThatCannotBeStoredFailsTheTransactionAndNotWhatFollowsIt() {
    start(Arrangement.REDIS);

    assertThatThrownBy(
            () ->
                commit(
                    () -> {
                      push("before");
                      queue.push(() -> {});
                    }))
        .hasMessageContaining("lambda");

    assertOnlyRan();
  }

  static final class Reports implements ErrorHandler {
    static final List<JobFailure> ALL = new CopyOnWriteArrayList<>();

    @Override
    public void handle(JobFailure failure) {
      ALL.add(failure);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"REDIS", "THREADED"})
  void aPushThatFailsAfterTheCommitIsThrownAndReported(Arrangement arrangement) {
    Reports.ALL.clear();
    start(
        arrangement,
        "--siding.error-handler=" + Reports.class.getName(),
        "--siding.shutdown-timeout=0s");

    assertThatThrownBy(
            () ->
                commit(
                    () -> {
                      push("late");
                      queue.close();
                    }))
        .hasMessageContaining("The transaction has committed");

    assertThat(Reports.ALL)
        .singleElement()
        .satisfies(
            failure -> {
              assertThat(failure.job()).isEqualTo(new Note("late"));
              assertThat(failure.next()).isEqualTo(JobFailure.Next.NOT_RUN);
            });
  }

  @Test
  void anInlineJobHasATransactionOfItsOwn() {
    start(Arrangement.INLINE);
    JdbcTemplate sql = context.getBean(JdbcTemplate.class);
    sql.execute("CREATE TABLE notes (name text)");

    commit(
        () ->
            queue.push(
                () -> {
                  commit(() -> sql.update("INSERT INTO notes VALUES ('kept')"));
                  rollBack(
                      TransactionDefinition.PROPAGATION_REQUIRED,
                      () -> sql.update("INSERT INTO notes VALUES ('undone')"));
                }));

    assertThat(sql.queryForList("SELECT name FROM notes", String.class)).containsExactly("kept");
  }

  static final class OwnBackend implements Queue {
    static final List<Job> PUSHED = new CopyOnWriteArrayList<>();

    @Override
    public void push(Job job) {
      PUSHED.add(job);
    }
  }

  @Test
  void aUsersOwnBackendGetsOnlyWhatWasCommitted() {
    start(Arrangement.POSTGRES, "--siding.backend=" + OwnBackend.class.getName());

    rollBack(TransactionDefinition.PROPAGATION_REQUIRED, () -> push("undone"));
    commit(
        () -> {
          push("kept");
          assertThat(OwnBackend.PUSHED).isEmpty();
        });

    assertThat(OwnBackend.PUSHED).containsExactly(new Note("kept"));
  }
}

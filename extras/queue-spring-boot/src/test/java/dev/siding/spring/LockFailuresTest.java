package dev.siding.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.fixtures.Postgres;
import dev.siding.spring.App.Note;
import dev.siding.spring.App.Part;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Retry rules are written for Spring's exceptions, whoever ran the statement. */
class LockFailuresTest {
  private final ApplicationContextInitializer<GenericApplicationContext> thisTest =
      context -> context.getBeanFactory().registerSingleton("test", this);

  @AutoClose
  private final Running app =
      new Running(
          App.with(Part.JDBC)
              .initializers(thisTest)
              .run(
                  "--siding.push-timeout=1s",
                  "--spring.datasource.url=" + Postgres.shared().newDatabase(),
                  "--spring.datasource.username=" + Postgres.USER));

  private final DataSource source = app.context().getBean(DataSource.class);
  private final CompletableFuture<RuntimeException> thrownInTheJob = new CompletableFuture<>();

  private void repeatableRead(Runnable work) {
    TransactionTemplate transaction = app.transaction();
    transaction.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
    transaction.executeWithoutResult(
        status -> {
          app.sql().execute("SELECT 1");
          work.run();
        });
  }

  record Credit() implements Job {
    @Override
    public void run() {
      JobContext.current().service(LockFailuresTest.class).succeedOverAChangedRow();
    }
  }

  private void succeedOverAChangedRow() {
    try {
      repeatableRead(
          () -> {
            CompletableFuture.runAsync(() -> app.sql().update("UPDATE siding_jobs SET id = id"))
                .join();
            JobContext.current().succeedWithin(DataSourceUtils.getConnection(source));
          });
    } catch (RuntimeException e) {
      thrownInTheJob.complete(e);
    }
  }

  @Test
  void aSerialisationFailureInSucceedWithinIsSprings() {
    app.queue().push(new Credit());

    await().until(thrownInTheJob::isDone);
    assertThat(thrownInTheJob.join()).isInstanceOf(CannotAcquireLockException.class);
  }

  @Test
  void aSerialisationFailureInAPushIsSpringsAndAnotherErrorIsNot() {
    Runnable push =
        () -> app.queue().push(new Note("a"), JobOptions.defaults().queue("held").unique("key"));
    app.queue().admin().pause("held");

    assertThatThrownBy(
            () ->
                repeatableRead(
                    () -> {
                      CompletableFuture.runAsync(push).join();
                      push.run();
                    }))
        .isInstanceOf(CannotAcquireLockException.class)
        .hasRootCauseInstanceOf(SQLException.class);
    assertThatThrownBy(
            () ->
                app.commit(
                    () -> {
                      app.sql().execute("SET TRANSACTION READ ONLY");
                      app.push("b");
                    }))
        .isInstanceOf(PushException.class);
  }

  @Test
  void aKeyThatAnotherTransactionHoldsTooLongIsSpringsTimeout() throws SQLException {
    JobOptions unique = JobOptions.defaults().unique("key");
    try (Connection other = source.getConnection()) {
      other.setAutoCommit(false);
      app.queue().within(other).push(new Note("a"), unique);

      assertThatThrownBy(() -> app.commit(() -> app.queue().push(new Note("b"), unique)))
          .isInstanceOf(QueryTimeoutException.class);
      other.rollback();
    }
  }

  @Test
  void aLockTimeoutAndADeadlockInAPushAreSprings() throws SQLException {
    try (Connection other = source.getConnection();
        Statement statement = other.createStatement()) {
      other.setAutoCommit(false);
      statement.execute("LOCK siding_jobs IN SHARE MODE");

      assertThatThrownBy(
              () ->
                  app.commit(
                      () -> {
                        app.sql().execute("SET LOCAL lock_timeout = '20ms'");
                        app.push("a");
                      }))
          .isInstanceOf(CannotAcquireLockException.class);

      // The side that looks for a deadlock first is the one that fails.
      statement.execute("SET LOCAL deadlock_timeout = '1min'");
      CompletableFuture<Void> waiter = new CompletableFuture<>();
      assertThatThrownBy(
              () ->
                  app.commit(
                      () -> {
                        app.sql().execute("SET LOCAL deadlock_timeout = '20ms'");
                        app.sql().execute("SELECT pg_advisory_xact_lock(7, 7)");
                        waiter.completeAsync(() -> waitForTheLock(statement));
                        await().pollInSameThread().until(this::isAwaited);
                        app.push("a");
                      }))
          .isInstanceOf(PessimisticLockingFailureException.class)
          .hasMessageContaining("deadlock");
      waiter.join();
      other.rollback();
    }
  }

  private static Void waitForTheLock(Statement statement) {
    try {
      statement.execute("SELECT pg_advisory_xact_lock(7, 7)");
      return null;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private boolean isAwaited() {
    return app.sql()
        .queryForObject(
            "SELECT count(*) > 0 FROM pg_locks WHERE classid = 7 AND objid = 7 AND NOT granted",
            Boolean.class);
  }
}

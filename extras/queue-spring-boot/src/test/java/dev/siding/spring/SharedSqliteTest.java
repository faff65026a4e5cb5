package dev.siding.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.spring.App.Part;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.DependsOn;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Jobs in the SQLite file that the application's own transactions use. */
class SharedSqliteTest {
  private static final String IMMEDIATE = "?transaction_mode=IMMEDIATE";

  @TempDir private Path directory;

  private String url() {
    return "jdbc:sqlite:" + directory.resolve("app.db");
  }

  private Running start(String parameters, String... more) {
    return new Running(
        App.with(Part.JDBC).properties("spring.datasource.url=" + url() + parameters).run(more));
  }

  private void assertStops(String line, String parameters, String... more) {
    assertThatThrownBy(() -> start(parameters, more).close())
        .rootCause()
        .hasMessageContainingAll(line, "siding.url=jdbc:sqlite:jobs.db");
  }

  @Test
  void transactionsThatAWorkerCouldBreakStopTheStartWithTheLineToAdd() {
    String line = "spring.datasource.url=" + url() + IMMEDIATE;

    assertStops(line, "");
    assertStops(line, "", "--siding.url=jdbc:sqlite:file:" + directory + "/./app.db?cache_size=9");
    assertStops("&transaction_mode=IMMEDIATE", "?foreign_keys=on");
    assertStops(
        "spring.datasource.hikari.auto-commit=true",
        IMMEDIATE,
        "--spring.datasource.hikari.auto-commit=false");
  }

  @Test
  void aFileForTheJobsAloneNeedsNoMore() {
    try (Running app = start("", "--siding.url=jdbc:sqlite:" + directory.resolve("jobs.db"))) {
      app.commit(() -> app.push("a"));

      app.assertOnlyRan("a");
    }
  }

  @Test
  void withThatLineATransactionCanReadAndThenWriteBesideABusyWorker() {
    try (Running app = start(IMMEDIATE)) {
      app.sql().execute("CREATE TABLE counter AS SELECT 0 AS n");

      for (int i = 0; i < 40; i++) {
        app.commit(
            () -> {
              int n = app.sql().queryForObject("SELECT n FROM counter", Integer.class);
              // Time for the worker to claim the job of the transaction before.
              Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(5));
              app.sql().update("UPDATE counter SET n = ?", n + 1);
              app.push("a");
            });
      }

      assertThat(app.sql().queryForObject("SELECT n FROM counter", Integer.class)).isEqualTo(40);
      app.assertOnlyRan(Collections.nCopies(40, "a").toArray(String[]::new));
    }
  }

  /** Is made after the queue, and its declared type does not say what it is. */
  static class LateManager {
    @Bean
    @DependsOn("sidingQueue")
    PlatformTransactionManager transactionManager(DataSource source) {
      return new DataSourceTransactionManager(source);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"JDBC", "JPA"})
  void withThatLineTheEndOfATransactionFreesTheFile(Part manager) {
    try (Running app =
        new Running(
            (manager == Part.JPA
                    ? App.with(Part.JDBC, Part.JPA)
                    : App.with(Part.JDBC).sources(LateManager.class))
                .run(
                    "--spring.datasource.url=" + url() + IMMEDIATE,
                    "--spring.jpa.database-platform=org.hibernate.dialect.H2Dialect"))) {
      TransactionTemplate readOnly = app.transaction();
      readOnly.setReadOnly(true);
      TransactionTemplate apart = app.transaction();
      apart.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

      readOnly.executeWithoutResult(status -> app.push("read-only"));
      app.commit(() -> Callbacks.afterCommit(() -> app.push("after commit")));
      app.commit(
          () ->
              Callbacks.afterCompletion(
                  () -> apart.executeWithoutResult(status -> app.push("in a new one"))));
      app.transaction()
          .executeWithoutResult(
              status -> {
                app.push("undone");
                Callbacks.afterCompletion(() -> app.push("after rollback"));
                status.setRollbackOnly();
              });

      app.assertOnlyRan("read-only", "after commit", "in a new one", "after rollback");
    }
  }
}

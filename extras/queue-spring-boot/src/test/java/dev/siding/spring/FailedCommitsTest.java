package dev.siding.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.ErrorHandler;
import dev.siding.JobFailure;
import dev.siding.JobOptions;
import dev.siding.fixtures.Postgres;
import dev.siding.fixtures.Proxy;
import dev.siding.fixtures.Redis;
import dev.siding.spring.App.Note;
import dev.siding.spring.App.Part;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Commits that are not what Spring takes them for. */
class FailedCommitsTest {
  private final List<JobFailure> reports = new CopyOnWriteArrayList<>();
  private final Proxy network = new Proxy(Postgres.shared().port());
  private Running app;

  FailedCommitsTest() throws IOException {}

  private void start(String backend, boolean jpa) {
    ApplicationContextInitializer<GenericApplicationContext> handler =
        context -> {
          if (!backend.contains(".")) {
            context.registerBean(ErrorHandler.class, () -> reports::add);
          }
        };
    app =
        new Running(
            (jpa ? App.with(Part.JDBC, Part.JPA) : App.with(Part.JDBC))
                .initializers(handler)
                .run(
                    backend.equals("redis")
                        ? "--siding.url=" + Redis.shared().newDatabase()
                        : "--siding.backend=" + backend,
                    "--spring.datasource.url=" + network.route(Postgres.shared().newDatabase()),
                    "--spring.datasource.username=" + Postgres.USER));
  }

  @AfterEach
  void close() throws IOException {
    try (network) {
      app.close();
    }
  }

  private void swallowAnError() {
    assertThatThrownBy(() -> app.sql().execute("SELECT 1 / 0"))
        .isInstanceOf(DataAccessException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "postgres,false",
    "redis,false",
    "threaded,false",
    "threaded,true",
    "inline,false",
    "test,false"
  })
  void noJobRunsForATransactionThatASwallowedErrorEnded(String backend, boolean jpa) {
    start(backend, jpa);
    TransactionTemplate noBean =
        new TransactionTemplate(
            new DataSourceTransactionManager(app.context().getBean(DataSource.class)));

    for (TransactionTemplate transaction : List.of(app.transaction(), noBean)) {
      assertThatThrownBy(
              () ->
                  transaction.executeWithoutResult(
                      status -> {
                        app.push("before the error");
                        swallowAnError();
                      }))
          .hasMessageContainingAll("rolled back", "NESTED");
    }
    app.commit(
        () -> {
          swallowAnError();
          Callbacks.afterCompletion(() -> app.push("from an event listener"));
        });
    assertThatThrownBy(
            () ->
                app.commit(
                    () -> {
                      swallowAnError();
                      Callbacks.afterCommit(() -> app.push("from a callback"));
                    }))
        .hasMessageContaining("rolled back");
    // A transaction that pushes nothing is none of Siding's business.
    app.commit(this::swallowAnError);
    app.commit(() -> Callbacks.afterCompletion(() -> app.push("last")));

    app.assertOnlyRan("last");
  }

  @Test
  void anErrorThatASavepointUndidStopsNoJob() {
    start("threaded", false);
    TransactionTemplate nested = app.transaction();
    nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);

    app.commit(
        () -> {
          app.push("kept");
          assertThatThrownBy(
                  () -> nested.executeWithoutResult(status -> app.sql().execute("SELECT 1 / 0")))
              .isInstanceOf(DataAccessException.class);
        });

    app.assertOnlyRan("kept");
  }

  private void pushAndLoseTheCommitsAnswer(JobOptions options) {
    assertThatThrownBy(
        () ->
            app.commit(
                () -> {
                  app.sql().execute("SELECT 7 AS n INTO notes");
                  app.queue().push(new Note("in doubt"), options);
                  network.dropReply("COMMIT");
                }));
    assertThat(app.sql().queryForList("SELECT n FROM notes", Integer.class)).containsExactly(7);
  }

  @ParameterizedTest
  @CsvSource({"redis,false", "threaded,false", "threaded,true", "inline,false"})
  void jobsThatWaitedForACommitWhoseAnswerWasLostAreReported(String backend, boolean jpa) {
    start(backend, jpa);
    app.sql().execute("CREATE TABLE once (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)");
    assertThatThrownBy(
            () ->
                app.commit(
                    () -> {
                      app.push("refused by the server, so not in doubt");
                      app.sql().execute("INSERT INTO once VALUES (1), (1)");
                    }))
        .isInstanceOf(DataAccessException.class);

    pushAndLoseTheCommitsAnswer(JobOptions.defaults().queue("mail"));

    assertThat(reports)
        .singleElement()
        .satisfies(
            failure -> {
              assertThat(failure.job()).isEqualTo(new Note("in doubt"));
              assertThat(failure.options().queue()).isEqualTo("mail");
              assertThat(failure.next()).isEqualTo(JobFailure.Next.NOT_RUN);
              assertThat(failure.error()).hasMessageContaining("may have committed");
            });
    app.assertOnlyRan();
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void aUsersOwnBackendHasThemLogged(CapturedOutput output) {
    start(TransactionsTest.OwnBackend.class.getName(), false);

    pushAndLoseTheCommitsAnswer(JobOptions.defaults());

    assertThat(output.getAll()).containsPattern("in doubt.*was not run.*may have committed");
  }
}

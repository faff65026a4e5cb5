package dev.siding.stores;

import static dev.siding.JobState.SUCCEEDED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Throwables;
import com.google.common.io.Resources;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.Queues;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.Postgres;
import java.io.IOException;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StartUpTest extends StoreFixture {
  static final class Opener {
    public static void main(String[] args) {
      Queues.load().close();
    }
  }

  @OnSqlStores
  void aNewerFormatIsRefusedAndLeftAlone(Stores store) throws Exception {
    Database database = empty(store);
    database.pusher().close();
    database.run("UPDATE siding_format SET version = 999");

    assertThatThrownBy(database::open)
        .isInstanceOf(QueueException.class)
        .hasMessageContainingAll("format 999", "Upgrade Siding");
    assertThat(database.column("SELECT version FROM siding_format")).containsExactly("999");
  }

  @Test
  void sqliteTablesMadeByHandFromTheJarWork() throws Exception {
    Database database = empty(Stores.SQLITE);
    database.run(script("sqlite", 1) + script("sqlite", 2));

    assertRunsAJob(database.open());
  }

  @Test
  void postgresTablesMadeByHandServeAUserWhoMayCreateNone() throws Exception {
    Database database = empty(Stores.POSTGRES);
    database.run(script("postgres", 1) + script("postgres", 2));
    database.run(
        """
        CREATE USER modest PASSWORD 'right-horse';
        REVOKE CREATE ON SCHEMA public FROM PUBLIC;
        GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO modest
        """);

    assertRunsAJob(
        new Database(withoutUser(database))
            .open("siding.user=modest", "siding.password=right-horse"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDatabaseThatPublishesAllItsTablesWorks(boolean hasFormatOne) throws Exception {
    Database database = empty(Stores.POSTGRES);
    if (hasFormatOne) {
      database.run(script("postgres", 1));
    }
    database.run("CREATE PUBLICATION everything FOR ALL TABLES");

    assertRunsAJob(database.open());
    assertThat(
            database.column(
                """
                SELECT relname FROM pg_stat_user_tables WHERE NOT EXISTS (
                  SELECT FROM pg_index WHERE indrelid = relid AND indisprimary)
                """))
        .isEmpty();
  }

  private static String script(String backend, int format) throws IOException {
    return Resources.toString(
        Resources.getResource("dev/siding/jdbc/" + backend + "/" + format + ".sql"), UTF_8);
  }

  private static void assertRunsAJob(Queue queue) {
    try (queue) {
      assertThat(new Parcel("by hand").pushTo(queue).await(MAX_WAIT)).isEqualTo(SUCCEEDED);
    }
  }

  private static String withoutUser(Database database) {
    return database.url().replace("?user=" + Postgres.USER, "");
  }

  @ParameterizedTest
  @CsvSource({
    "SQLITE, sqlite-jdbc, org.xerial:sqlite-jdbc",
    "POSTGRES, postgresql, org.postgresql:postgresql"
  })
  void aMissingDriverIsNamed(Stores store, String artifact, String dependency) throws Exception {
    try (ChildJvm child =
        Stores.child(Opener.class, store.fresh(directory)).without(artifact).start()) {
      assertThat(child.awaitExit()).isOne();
      assertThat(child.stderr()).contains("Add the dependency " + dependency);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "?user=nobody, siding.password=wrong-horse",
    "?user=nobody&password=wrong-horse, siding.workers=1"
  })
  void aWrongPasswordIsReportedAndNeverShown(String query, String setting) throws Exception {
    Properties settings = Stores.settings(withoutUser(empty(Stores.POSTGRES)) + query, setting);
    try (ChildJvm child = Stores.child(Opener.class, settings).start()) {
      assertThat(child.awaitExit()).isOne();
      assertThat(child.stderr() + child.stdout())
          .contains("password authentication failed")
          .doesNotContain("wrong-horse");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"//me:wrong-horse@127.0.0.1:%d/db", "//127.0.0.1:%dx/db?password=wrong-horse"})
  void aMalformedUrlIsRefusedWithoutShowingItsPassword(String rest) {
    Throwable thrown =
        catchThrowable(
            new Database("jdbc:postgresql:" + rest.formatted(Postgres.shared().port()))::open);

    assertThat(thrown).isInstanceOf(QueueException.class);
    assertThat(Throwables.getStackTraceAsString(thrown)).doesNotContain("wrong-horse");
  }

  @ParameterizedTest
  @ValueSource(strings = {":memory:", "", "file:jobs?mode=memory&cache=shared"})
  void sqliteInMemoryIsRefused(String name) {
    assertThatThrownBy(new Database("jdbc:sqlite:" + name)::open)
        .isInstanceOf(QueueException.class)
        .hasMessageContaining("would not survive");
  }
}

package dev.siding.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.siding.Job;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.fixtures.Postgres;
import dev.siding.spring.App.Note;
import dev.siding.spring.App.Part;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Applications that make their own DataSources and transaction managers. */
class DataSourcesTest {
  private final List<HikariDataSource> pools = new ArrayList<>();
  private ConfigurableApplicationContext context;
  private Queue queue;
  private TransactionTemplate transaction;

  private HikariDataSource newDatabase() {
    return onNewDatabase(new HikariDataSource());
  }

  private HikariDataSource onNewDatabase(HikariDataSource pool) {
    pool.setJdbcUrl(Postgres.shared().newDatabase());
    pool.setUsername(Postgres.USER);
    pool.setMinimumIdle(0);
    pools.add(pool);
    return pool;
  }

  private void start(DataSource source, String... settings) {
    PlatformTransactionManager manager = new DataSourceTransactionManager(source);
    ApplicationContextInitializer<GenericApplicationContext> beans =
        made -> {
          made.registerBean(DataSource.class, () -> source);
          made.registerBean(PlatformTransactionManager.class, () -> manager);
        };
    context = App.with(Part.JDBC).initializers(beans).run(settings);
    queue = context.getBean(Queue.class);
    transaction = new TransactionTemplate(manager);
  }

  @AfterEach
  void close() {
    context.close();
    pools.forEach(HikariDataSource::close);
  }

  private void push(String name) {
    queue.push(new Note(name));
  }

  /** A job that was wrongly stored is older than the last, and so is claimed no later. */
  private void assertOnlyRan(String... names) {
    await().until(() -> App.ran(context).containsAll(List.of(names)));
    await().until(() -> queue.admin().count(JobState.RUNNING) == 0);
    assertThat(App.ran(context)).containsExactlyInAnyOrder(names);
  }

  @Test
  void aReadThroughATransactionAwareProxyDoesNotCommitTheCallersTransaction() {
    HikariDataSource pool = newDatabase();
    start(new TransactionAwareDataSourceProxy(pool));
    JdbcTemplate sql = new JdbcTemplate(pool);
    sql.execute("CREATE TABLE users (name text)");

    transaction.executeWithoutResult(
        status -> {
          sql.update("INSERT INTO users VALUES ('ann')");
          push("undone");
          assertThat(queue.admin().count(JobState.READY)).isZero();
          status.setRollbackOnly();
        });
    push("last");

    assertOnlyRan("last");
    assertThat(sql.queryForList("SELECT name FROM users", String.class)).isEmpty();
  }

  @Test
  void aPushFollowsTheInnermostOfTwoManagersTransactions() {
    start(newDatabase());
    DataSourceTransactionManager second = new DataSourceTransactionManager(newDatabase());
    context.getBeanFactory().initializeBean(second, "second");
    TransactionTemplate inner = new TransactionTemplate(second);

    transaction.executeWithoutResult(
        outer ->
            inner.executeWithoutResult(
                status -> {
                  push("undone");
                  status.setRollbackOnly();
                }));
    transaction.executeWithoutResult(
        outer -> {
          inner.executeWithoutResult(status -> push("kept"));
          outer.setRollbackOnly();
        });

    assertOnlyRan("kept");
  }

  @Test
  void aPushAfterTheCommitOfAManagerThatIsNoBeanIsKept() {
    HikariDataSource pool = newDatabase();
    pool.setAutoCommit(false);
    start(pool);

    new TransactionTemplate(new DataSourceTransactionManager(pool))
        .executeWithoutResult(status -> Callbacks.afterCommit(() -> push("kept")));

    assertOnlyRan("kept");
  }

  @Test
  void jobsOfEveryTenantOfARoutingDataSourceGoToItsDefault() {
    Thread request = Thread.currentThread();
    AtomicBoolean loggedIn = new AtomicBoolean();
    AbstractRoutingDataSource tenants =
        new AbstractRoutingDataSource() {
          @Override
          protected Object determineCurrentLookupKey() {
            return loggedIn.get() && Thread.currentThread().equals(request);
          }
        };
    tenants.setTargetDataSources(Map.of(true, newDatabase()));
    tenants.setDefaultTargetDataSource(newDatabase());
    tenants.afterPropertiesSet();
    start(new LazyConnectionDataSourceProxy(tenants));
    loggedIn.set(true);

    push("outside");
    transaction.executeWithoutResult(status -> push("inside"));

    assertOnlyRan("outside", "inside");
  }

  @Test
  void anInlineJobFromAnEventListenerKeepsItsWrites() {
    HikariDataSource pool = newDatabase();
    pool.setAutoCommit(false);
    start(pool, "--siding.backend=inline");
    JdbcTemplate sql = new JdbcTemplate(pool);
    Job write =
        () -> transaction.executeWithoutResult(status -> sql.execute("SELECT 7 AS n INTO notes"));

    transaction.executeWithoutResult(status -> Callbacks.afterCompletion(() -> queue.push(write)));

    assertThat(sql.queryForList("SELECT n FROM notes", Integer.class)).containsExactly(7);
  }

  @Test
  void aPushJoinsATransactionThatLooksOnlyInItsTenantsSchema() {
    HikariDataSource pool = newDatabase();
    start(pool, "--siding.schema=jobs");
    JdbcTemplate sql = new JdbcTemplate(pool);

    transaction.executeWithoutResult(
        status -> {
          sql.execute("CREATE SCHEMA tenant; SET LOCAL search_path = tenant");
          push("joined");
          assertThat(sql.queryForObject("SELECT count(*) FROM jobs.siding_jobs", Long.class))
              .isEqualTo(1);
        });

    assertOnlyRan("joined");
  }

  @Test
  void aPoolThatSetsEachThreadsSchemaDoesNotMoveAPush() {
    ThreadLocal<String> schema = ThreadLocal.withInitial(() -> "public");
    HikariDataSource pool =
        new HikariDataSource() {
          @Override
          public Connection getConnection() throws SQLException {
            Connection connection = super.getConnection();
            connection.setSchema(schema.get());
            return connection;
          }
        };
    // Too small for a connection to be kept.
    pool.setMaximumPoolSize(4);
    start(onNewDatabase(pool), "--siding.workers=0");
    schema.set("tenant");

    push("kept");

    assertThat(queue.admin().count(JobState.READY)).isEqualTo(1);
  }
}

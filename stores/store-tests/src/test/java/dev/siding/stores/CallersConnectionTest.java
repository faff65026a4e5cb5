package dev.siding.stores;

import static dev.siding.JobState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import com.zaxxer.hikari.HikariDataSource;
import dev.siding.JobHandle;
import dev.siding.Queue;
import dev.siding.Queues;
import java.lang.reflect.InvocationTargetException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;

class CallersConnectionTest extends StoreFixture {
  @OnSqlStores
  void aPushInATransactionIsUnseenUntilItCommitsAndThenRuns(Stores store) throws Exception {
    Database database = empty(store);
    try (Queue queue = database.open();
        Connection transaction = database.begin()) {
      JobHandle job = new Parcel("kept").pushTo(queue.within(transaction));
      assertThat(queue.find(job.id())).isEmpty();

      transaction.commit();

      assertThat(job.await(MAX_WAIT)).isEqualTo(SUCCEEDED);
    }
  }

  @OnSqlStores
  void pushesInATransactionAreGoneAfterItsRollback(Stores store) throws Exception {
    Database database = empty(store);
    try (Queue queue = database.pusher();
        Connection transaction = database.begin()) {
      JobHandle job = new Parcel("undone").pushTo(queue.within(transaction));
      queue.within(transaction).pushAll(Parcel.many(3));
      assertThat(Database.column(transaction, "SELECT id FROM siding_jobs")).hasSize(4);

      transaction.rollback();

      assertThat(database.jobIds()).isEmpty();
      assertThatThrownBy(job::state).hasMessageContaining("rolled back");
    }
  }

  @OnSqlStores
  void theCallersConnectionIsLeftAsItWas(Stores store) throws Exception {
    Database database = empty(store);
    database.run("CREATE TABLE orders (id int)");
    try (Queue queue = database.pusher();
        Connection transaction = unusual(database)) {
      Database.run(transaction, "INSERT INTO orders VALUES (1)");
      List<Object> before = stateOf(transaction, store);

      try (Queue view = queue.within(transaction)) {
        view.push(new Parcel("one"));
        view.pushAll(Parcel.many(10));
      }

      assertThat(stateOf(transaction, store)).isEqualTo(before);
      assertThat(database.column("SELECT id FROM orders")).isEmpty();
      transaction.commit();
      assertThat(database.column("SELECT id FROM orders")).containsExactly("1");
      assertThat(database.jobIds()).hasSize(11);
    }
  }

  @OnSqlStores
  void aConnectionWithNoTransactionIsRefused(Stores store) throws Exception {
    Database database = empty(store);
    try (Queue queue = database.pusher();
        Connection connection = database.connect()) {
      assertThatThrownBy(() -> queue.within(connection))
          .hasMessageContaining("setAutoCommit(false)");
    }
  }

  @OnSqlStores
  void aPoolWithAutoCommitOffStoresPushesAndIsLeftOpen(Stores store) throws Exception {
    Database database = empty(store);
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(database.url());
      pool.setAutoCommit(false);
      pool.setMaximumPoolSize(3);
      try (Queue queue = Queues.builder().dataSource(pool).build()) {
        JobHandle job = new Parcel("pooled").pushTo(queue);

        assertThat(database.jobIds()).containsExactly(job.id());
        assertThat(job.await(MAX_WAIT)).isEqualTo(SUCCEEDED);
      }
      assertThat(pool.isClosed()).isFalse();
    }
  }

  /** A real pool would hide a fault, by resetting what it gets back. */
  @OnSqlStores
  void borrowedConnectionsAllGoBackAsTheyCame(Stores store) throws Exception {
    Database database = empty(store);
    List<List<Object>> lent = new CopyOnWriteArrayList<>();
    List<List<Object>> returned = new CopyOnWriteArrayList<>();
    DataSource lender =
        Reflection.newProxy(
            DataSource.class,
            (source, method, args) -> {
              if (method.getName().equals("isWrapperFor")) {
                return false;
              }
              assertThat(method.getName()).isEqualTo("getConnection");
              Connection connection = unusual(database);
              lent.add(stateOf(connection, store));
              connection.rollback();
              return beforeClose(connection, () -> returned.add(stateOf(connection, store)));
            });

    try (Queue queue = Queues.builder().dataSource(lender).build()) {
      assertThat(new Parcel("borrowed").pushTo(queue).await(MAX_WAIT)).isEqualTo(SUCCEEDED);
    }

    patiently().until(() -> returned.size() == lent.size());
    assertThat(returned).isNotEmpty().containsOnly(lent.get(0));
  }

  private static Connection beforeClose(Connection connection, Callable<?> action) {
    return Reflection.newProxy(
        Connection.class,
        (proxy, method, args) -> {
          if (method.getName().equals("close")) {
            action.call();
          }
          try {
            return method.invoke(connection, args);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }

  private static Connection unusual(Database database) throws SQLException {
    Connection connection = database.begin();
    connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    connection.setNetworkTimeout(Runnable::run, 54_321);
    return connection;
  }

  private static List<Object> stateOf(Connection connection, Stores store) throws SQLException {
    return List.of(
        connection.getAutoCommit(),
        connection.getTransactionIsolation(),
        connection.getNetworkTimeout(),
        connection.isReadOnly(),
        Database.column(
            connection,
            store == Stores.SQLITE
                ? "PRAGMA busy_timeout"
                : """
                SELECT name || '=' || setting FROM pg_settings WHERE source = 'session'
                UNION ALL SELECT pg_listening_channels()
                """));
  }
}

package dev.siding.benchmarks.stored;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** The benchmark's own way into a SQL store, and the source of the peers' pools. */
final class Database implements AutoCloseable {
  private final String url;
  private final Connection connection;
  private final List<HikariDataSource> pools = new ArrayList<>();

  Database(String url) {
    this.url = url;
    try {
      connection = DriverManager.getConnection(url);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    if (isSqlite()) {
      run("PRAGMA busy_timeout = 60000", "PRAGMA journal_mode = WAL");
    } else {
      // Watching for the last outcome must stay cheap, whatever the statistics say.
      run("SET enable_seqscan = off", "SET enable_bitmapscan = off", "SET jit = off");
    }
  }

  boolean isSqlite() {
    return url.startsWith("jdbc:sqlite:");
  }

  void run(String... statements) {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  boolean finds(String query) {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      return rows.next();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  double number(String query) {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      return rows.getDouble(1);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  void analyze(String table) {
    run((isSqlite() ? "ANALYZE " : "VACUUM ANALYZE ") + table);
  }

  /** A pool that syncs every commit, and is closed with this. */
  HikariDataSource pool(int size) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(size);
    if (isSqlite()) {
      pool.addDataSourceProperty("synchronous", "FULL");
      pool.addDataSourceProperty("busy_timeout", "60000");
    } else {
      pool.addDataSourceProperty("reWriteBatchedInserts", "true");
    }
    pools.add(pool);
    return pool;
  }

  /**
   * The pool that suits a peer's workers. On SQLite that is the smallest it can run with, since a
   * writer that finds the file locked sleeps, while one that waits for the pool is woken.
   */
  HikariDataSource workersPool(int smallest) {
    return pool(isSqlite() ? smallest : Sizes.WORKERS + 4);
  }

  @Override
  public void close() {
    pools.forEach(HikariDataSource::close);
    try {
      connection.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}

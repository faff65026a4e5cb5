package dev.siding.stores;

import static dev.siding.stores.Deployment.eventually;

import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;

/** A copy of all that a store holds, which can be put back in one step while workers run. */
record Snapshot(String url) {
  private static final int MAX_WAIT_MILLIS = (int) Deployment.MAX_WAIT.toMillis();

  static Snapshot take(String url) throws SQLException {
    Snapshot snapshot = new Snapshot(url);
    if (!Stores.speaksSql(url)) {
      snapshot.copyKeys("siding:", "snapshot:");
    } else if (snapshot.isFile()) {
      Sql.execute(url, "VACUUM INTO '" + snapshot.file() + "'");
    } else {
      snapshot.copyTables();
    }
    return snapshot;
  }

  void restore() {
    if (!Stores.speaksSql(url)) {
      copyKeys("snapshot:", "siding:");
    } else {
      // Workers keep taking the locks that it needs.
      eventually().ignoreExceptionsInstanceOf(SQLException.class).untilAsserted(this::restoreSql);
    }
  }

  private boolean isFile() {
    return url.startsWith("jdbc:sqlite:");
  }

  private String file() {
    return url.substring("jdbc:sqlite:".length()) + ".snapshot";
  }

  private void copyKeys(String from, String to) {
    try (Jedis redis =
        new Jedis(
            URI.create(url),
            DefaultJedisClientConfig.builder()
                .serverDefaultProtocol()
                .timeoutMillis(MAX_WAIT_MILLIS)
                .build())) {
      redis.eval(
          """
          for _, key in ipairs(redis.call('KEYS', ARGV[2] .. '*')) do redis.call('UNLINK', key) end
          for _, key in ipairs(redis.call('KEYS', ARGV[1] .. '*')) do
            redis.call('COPY', key, ARGV[2] .. key:sub(#ARGV[1] + 1))
          end
          """,
          0,
          from,
          to);
    }
  }

  private void copyTables() throws SQLException {
    try (Connection connection = new Database(url).begin()) {
      connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      Sql.execute(connection, "CREATE SCHEMA snapshot");
      for (String table : tables(connection)) {
        Sql.execute(connection, "CREATE TABLE snapshot.copy_of_" + table + " AS TABLE " + table);
      }
      connection.commit();
    }
  }

  private void restoreSql() throws SQLException {
    try (Connection connection = Sql.connect(url)) {
      List<String> tables = tables(connection);
      if (isFile()) {
        Sql.execute(connection, "ATTACH '" + file() + "' AS snapshot");
        Sql.execute(connection, "BEGIN IMMEDIATE");
        for (String table : tables) {
          Sql.execute(connection, "DELETE FROM main." + table);
        }
      } else {
        // It gives up before the server would look for a deadlock.
        Sql.execute(connection, "BEGIN; SET LOCAL lock_timeout = '100ms'");
        Sql.execute(connection, "TRUNCATE " + String.join(", ", tables));
      }
      for (String table : tables) {
        String copy = isFile() ? table : "copy_of_" + table;
        Sql.execute(connection, "INSERT INTO " + table + " SELECT * FROM snapshot." + copy);
      }
      Sql.execute(connection, "COMMIT");
    }
  }

  private List<String> tables(Connection connection) throws SQLException {
    return Database.column(
        connection,
        isFile()
            ? "SELECT name FROM sqlite_schema WHERE type = 'table'"
            : "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()");
  }
}

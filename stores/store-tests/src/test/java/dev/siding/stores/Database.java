package dev.siding.stores;

import dev.siding.Queue;
import dev.siding.Queues;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** A store as its administrator sees it, with no queue in between. */
record Database(String url) {
  Connection connect() throws SQLException {
    return DriverManager.getConnection(url);
  }

  /** A connection with auto-commit off. */
  Connection begin() throws SQLException {
    Connection connection = connect();
    connection.setAutoCommit(false);
    return connection;
  }

  void run(String sql) throws SQLException {
    try (Connection connection = connect()) {
      run(connection, sql);
    }
  }

  static void run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.executeUpdate(sql);
    }
  }

  List<String> column(String sql) throws SQLException {
    try (Connection connection = connect()) {
      return column(connection, sql);
    }
  }

  static List<String> column(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }

  List<String> jobIds() throws SQLException {
    return read(
        "SELECT id FROM siding_jobs",
        redis ->
            redis.hkeys("siding:jobs").stream().map(hex -> Long.toString(Long.parseLong(hex, 16))));
  }

  List<String> jobsWithRecords() throws SQLException {
    return read(
        "SELECT DISTINCT job FROM siding_records",
        redis -> redis.keys("siding:records:*").stream());
  }

  List<String> keyNames() throws SQLException {
    return read(
        "SELECT name FROM siding_keys",
        redis ->
            Stream.concat(
                    redis.hkeys("siding:keys").stream(),
                    redis.zrange("siding:key-names", 0, -1).stream())
                .distinct());
  }

  List<String> keyDetails() throws SQLException {
    return read("SELECT detail FROM siding_keys", redis -> redis.hvals("siding:keys").stream());
  }

  List<String> linkNames() throws SQLException {
    return read(
        "SELECT name FROM siding_links",
        redis ->
            redis.zrange("siding:links", 0, -1).stream()
                .map(entry -> entry.substring(0, entry.lastIndexOf('\n'))));
  }

  private List<String> read(String sql, Function<Jedis, Stream<String>> inRedis)
      throws SQLException {
    if (Stores.speaksSql(url)) {
      return column(sql);
    }
    try (Jedis redis = new Jedis(URI.create(url))) {
      return inRedis.apply(redis).toList();
    }
  }

  Queue open(String... settings) {
    return Queues.load(Stores.settings(url, settings));
  }

  /** A queue that only pushes. */
  Queue pusher() {
    return open("siding.workers=0");
  }
}

package dev.siding.stores;

import dev.siding.Queue;
import dev.siding.Queues;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A SQL store as its administrator sees it, with no queue in between. */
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
    return column("SELECT id FROM siding_jobs");
  }

  Queue open(String... settings) {
    return Queues.load(Stores.settings(url, settings));
  }

  /** A queue that only pushes. */
  Queue pusher() {
    return open("siding.workers=0");
  }
}

package dev.siding.stores;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** The application's own use of the database. */
final class Sql {
  private Sql() {}

  static Connection connect(String url) throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("busy_timeout", "60000");
    return DriverManager.getConnection(url, settings);
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  static void execute(String url, String sql) throws SQLException {
    try (Connection connection = connect(url)) {
      execute(connection, sql);
    }
  }

  static List<Integer> numbers(String url, String query) throws SQLException {
    try (Connection connection = connect(url);
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      List<Integer> numbers = new ArrayList<>();
      while (rows.next()) {
        numbers.add(rows.getInt(1));
      }
      return numbers;
    }
  }
}

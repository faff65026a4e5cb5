package dev.siding.internal.jdbc;

import java.lang.reflect.Array;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Inserts a long list into SQLite a run of rows at a time. The driver makes a native call for each
 * value, and the jobs of a list mostly differ in only three.
 */
final class SqliteInsert {
  private static final int LENGTH = 40;

  /** Places in {@link Rows#toInsert}: the id, the payload and the options, and then the rest. */
  private static final int[] OWN = {0, 9, 10};

  private static final int[] SHARED = {1, 2, 3, 4, 5, 6, 7, 8, 11};

  private final String one;
  private final String run;

  SqliteInsert(String one, String runOfOne) {
    this.one = one;
    this.run = runOfOne.replace("(?, ?, ?)", "(?, ?, ?)" + ", (?, ?, ?)".repeat(LENGTH - 1));
  }

  void insert(Session session, Object[] columns) throws SQLException {
    int rows = Array.getLength(columns[0]);
    List<Integer> runs = new ArrayList<>();
    List<Integer> singles = new ArrayList<>();
    for (int row = 0; row < rows; ) {
      int end = endOfRun(columns, row, Math.min(rows, row + LENGTH));
      if (end - row == LENGTH) {
        runs.add(row);
      } else {
        IntStream.range(row, end).forEach(singles::add);
      }
      row = end;
    }
    session.batch(
        run, runs.size(), (statement, index) -> bindRun(statement, columns, runs.get(index)));
    session.batch(
        one,
        singles.size(),
        (statement, index) -> Session.bind(statement, columns, singles.get(index)));
  }

  private static int endOfRun(Object[] columns, int first, int limit) {
    int end = limit;
    for (int column : SHARED) {
      Object value = Session.cell(columns[column], first);
      for (int row = first + 1; row < end; row++) {
        end = Objects.equals(value, Session.cell(columns[column], row)) ? end : row;
      }
    }
    return end;
  }

  private static void bindRun(PreparedStatement statement, Object[] columns, int first)
      throws SQLException {
    int parameter = 0;
    for (int column : SHARED) {
      statement.setObject(++parameter, Session.cell(columns[column], first));
    }
    for (int row = first; row < first + LENGTH; row++) {
      for (int column : OWN) {
        statement.setObject(++parameter, Session.cell(columns[column], row));
      }
    }
  }
}

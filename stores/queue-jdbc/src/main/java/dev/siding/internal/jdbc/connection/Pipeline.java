package dev.siding.internal.jdbc.connection;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Statements that wait to be sent in one round trip, which is made when an answer is needed. */
final class Pipeline {
  /** Each different sequence is prepared by itself, so long ones would seldom be used again. */
  private static final int MOST_STATEMENTS = 12;

  private static final class Pending<T> {
    final String sql;
    final Session.RowMapper<T> mapper;
    final @Nullable Object[] parameters;
    @Nullable List<T> rows;

    Pending(String sql, Session.RowMapper<T> mapper, @Nullable Object[] parameters) {
      this.sql = sql;
      this.mapper = mapper;
      this.parameters = parameters;
    }

    /** Of statements that were joined {@link Session#together}, the last with rows gives them. */
    void read(PreparedStatement statement) throws SQLException {
      ResultSet last = null;
      int end = -1;
      do {
        ResultSet result = statement.getResultSet();
        last = result == null ? last : result;
        statement.getMoreResults(Statement.KEEP_CURRENT_RESULT);
        end = sql.indexOf(Session.SEPARATOR, end + 1);
      } while (end >= 0);
      rows = last == null ? List.of() : Session.mapAll(last, mapper, any -> true);
    }
  }

  private final Session session;
  private List<Pending<?>> waiting = new ArrayList<>();

  Pipeline(Session session) {
    this.session = session;
  }

  <T> SqlCallable<List<T>> add(
      String sql, Session.RowMapper<T> mapper, @Nullable Object[] parameters) throws SQLException {
    if (waiting.size() == MOST_STATEMENTS) {
      flush();
    }
    Pending<T> pending = new Pending<>(sql, mapper, parameters);
    waiting.add(pending);
    return () -> {
      if (pending.rows == null) {
        flush();
      }
      return requireNonNull(pending.rows, "The statement was rolled back.");
    };
  }

  void flush() throws SQLException {
    if (waiting.isEmpty()) {
      return;
    }
    List<Pending<?>> sent = waiting;
    waiting = new ArrayList<>();
    String sql =
        sent.size() == 1
            ? sent.get(0).sql
            : String.join(Session.SEPARATOR, Lists.transform(sent, one -> one.sql));
    try (PreparedStatement statement = session.prepare(sql)) {
      int index = 0;
      for (Pending<?> pending : sent) {
        for (Object parameter : pending.parameters) {
          statement.setObject(++index, parameter);
        }
      }
      statement.execute();
      for (Pending<?> pending : sent) {
        pending.read(statement);
      }
    }
  }

  void clear() {
    waiting.clear();
  }
}

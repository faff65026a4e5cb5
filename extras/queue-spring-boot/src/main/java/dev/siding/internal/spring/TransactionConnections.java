package dev.siding.internal.spring;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.ConnectionProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;

/** What a transaction's connections know of it, without asking the server. */
record TransactionConnections(List<Connection> all) {
  static final TransactionConnections NONE = new TransactionConnections(List.of());

  /** What a transaction manager binds a connection under. It looks through this one proxy. */
  static DataSource keyOf(DataSource source) {
    return source instanceof TransactionAwareDataSourceProxy proxy
        ? requireNonNull(proxy.getTargetDataSource())
        : source;
  }

  /** {@code lazyToo} takes in proxies, which open their connection as soon as they are asked. */
  static TransactionConnections among(List<Object> resources, boolean lazyToo) {
    List<Connection> found = new ArrayList<>();
    for (Object resource : resources) {
      if (resource instanceof ConnectionHolder holder && holder.getConnectionHandle() != null) {
        Connection connection = holder.getConnection();
        if (lazyToo || !(connection instanceof ConnectionProxy)) {
          found.add(connection);
        }
      }
    }
    return new TransactionConnections(found);
  }

  /** Whether an error has left PostgreSQL able only to roll back. */
  boolean anyAborted() {
    try {
      for (Connection connection : all) {
        if (OptionalDependency.POSTGRES.isPresent
            && connection.isWrapperFor(BaseConnection.class)
            && connection.unwrap(BaseConnection.class).getTransactionState()
                == TransactionState.FAILED) {
          return true;
        }
      }
      return false;
    } catch (SQLException broken) {
      // Then the commit fails too.
      return false;
    }
  }

  boolean anyClosed() {
    try {
      for (Connection connection : all) {
        if (connection.isClosed()) {
          return true;
        }
      }
      return false;
    } catch (SQLException broken) {
      return true;
    }
  }
}

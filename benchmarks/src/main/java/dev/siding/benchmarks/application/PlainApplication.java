package dev.siding.benchmarks.application;

import com.zaxxer.hikari.HikariDataSource;
import dev.siding.Queue;
import dev.siding.Queues;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;

/** An application put together by hand, with the pool that Spring Boot would give it. */
public final class PlainApplication implements Application {
  private final HikariDataSource pool = new HikariDataSource();
  private final boolean joins;
  private final Queue queue;

  public PlainApplication(Wiring wiring) {
    pool.setJdbcUrl(wiring.poolUrl());
    joins = wiring.isSql();
    Queues.Builder builder = Queues.builder().properties(wiring.settings());
    queue = (joins ? builder.dataSource(pool) : builder).build();
  }

  @Override
  public Queue queue() {
    return queue;
  }

  @Override
  public HikariDataSource pool() {
    return pool;
  }

  @Override
  public void inTransaction(Consumer<Queue> pushes) {
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      if (joins) {
        pushes.accept(queue.within(connection));
        connection.commit();
      } else {
        connection.commit();
        pushes.accept(queue);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    queue.close();
    pool.close();
  }
}

package dev.siding.benchmarks.application;

import com.zaxxer.hikari.HikariDataSource;
import dev.siding.Queue;
import java.util.function.Consumer;

/**
 * A queue beside a pool of connections. The pool is on the store if that is a database, and else on
 * one in memory, so that every application has transactions.
 */
public interface Application extends AutoCloseable {
  Queue queue();

  HikariDataSource pool();

  /** Pushes as part of a transaction, and commits it. */
  void inTransaction(Consumer<Queue> pushes);

  @Override
  void close();
}

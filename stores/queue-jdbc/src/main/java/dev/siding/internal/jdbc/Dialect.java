package dev.siding.internal.jdbc;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.jdbc.connection.Connections;
import dev.siding.internal.jdbc.connection.DriverAdapter;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.jdbc.connection.SqlCallable;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Transaction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/**
 * How one database differs from standard SQL. A new database extends this and {@link JdbcBackend},
 * in a package of its own. There is one instance for each open store.
 */
public abstract class Dialect {
  /** Work in a transaction, given the database's time. */
  public interface Work<T> {
    T run(SqlCallable<Long> now) throws SQLException;
  }

  /** Receives word of other processes' writes. */
  public interface Subscription {
    /** As {@link SharedStore.Heartbeat#await}. */
    List<String> await(Duration longest) throws SQLException;

    default void cancel() throws SQLException {}
  }

  protected abstract DriverAdapter driver();

  protected abstract Schema schema();

  /** Called once. {@code claimAgain} is for a queue whose last claim may have passed over jobs. */
  protected abstract JobQueries jobQueries(Consumer<String> claimAgain);

  protected KeyQueries keyQueries() {
    return new KeyQueries(this);
  }

  /** Learns about the database before anything else is asked of it, and refuses an unsafe one. */
  protected abstract void inspect(Session session) throws SQLException;

  protected abstract SharedStore.Traits traits();

  /** The database's time, in microseconds. */
  protected abstract SqlCallable<Long> now(Session session) throws SQLException;

  /** Begins a transaction that writes, at READ COMMITTED or alone, and returns {@link #now}. */
  protected abstract SqlCallable<Long> begin(Session session) throws SQLException;

  @CanIgnoreReturnValue
  protected <T> T inTransaction(Session session, Work<T> work) throws SQLException {
    try {
      session.inTransaction = true;
      T result = work.run(begin(session));
      session.commit();
      return result;
    } catch (SQLException | RuntimeException | Error e) {
      try {
        session.rollBack();
      } catch (SQLException alreadyOver) {
        e.addSuppressed(alreadyOver);
      }
      throw e;
    }
  }

  /** As {@link Transaction#lockKeys}, without reading them. Returns whether it has the locks. */
  protected abstract SqlCallable<Boolean> lockKeys(
      Session session, Collection<String> names, boolean wait) throws SQLException;

  /** Subscribes on a session that is kept for that. By default nothing comes, and workers poll. */
  protected Subscription subscribe(Session session) throws SQLException {
    return longest -> {
      Uninterruptibles.sleepUninterruptibly(longest);
      return List.of();
    };
  }

  protected void publish(Session session, String message) throws SQLException {}

  /** False if the database answers, but takes no writes. */
  protected boolean isWritable(Connections connections) {
    return true;
  }

  /** What in the database is holding the queue up, in sentences. */
  protected List<String> diagnose(Connections connections, boolean mustBeWritable) {
    return List.of();
  }
}

package dev.siding.internal.jdbc;

import dev.siding.internal.jdbc.connection.Connections;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.SystemClock;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The connection on which a worker renews its lease and listens. One from the application's pool is
 * replaced regularly, and goes back only once the next is listening.
 */
final class JdbcHeartbeat implements SharedStore.Heartbeat {
  private record Listening(Session session, Dialect.Subscription subscription) {
    void close() {
      try (session) {
        if (!session.connection.isClosed()) {
          subscription.cancel();
        }
      } catch (SQLException broken) {
        // A broken connection listens to nothing.
      }
    }
  }

  private final Connections connections;
  private final Dialect dialect;
  private final KeyQueries keys;
  private final Duration timeout;
  private final LongSupplier time;
  private Listening current;
  private long since = SystemClock.nanos();
  private @Nullable CompletableFuture<Listening> next;

  /** {@code time} gives 0 for the database's. */
  JdbcHeartbeat(
      Connections connections,
      Dialect dialect,
      KeyQueries keys,
      Duration timeout,
      LongSupplier time) {
    this.connections = connections;
    this.dialect = dialect;
    this.keys = keys;
    this.timeout = timeout;
    this.time = time;
    current = listen(connections.unshared(timeout));
  }

  private Listening listen(Session session) {
    try {
      return new Listening(session, connections.on(session, dialect::subscribe));
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  @Override
  public StoreReader.Snapshot renew(KeyRecord key, String keyPrefix) {
    return connections.on(
        current.session,
        session -> {
          KeyRecord lease = new KeyRecord(key.name(), key.counter(), time.getAsLong(), key.text());
          return keys.snapshot(session, keys.renew(session, lease), keyPrefix);
        });
  }

  @Override
  public List<String> await(Duration longest) {
    // Read first, so that the wait below receives all that came before the next began to listen.
    CompletableFuture<Listening> ready = next != null && next.isDone() ? next : null;
    List<String> messages =
        connections.on(current.session, session -> current.subscription.await(longest));
    if (ready != null) {
      next = null;
      since = SystemClock.nanos();
      if (!ready.isCompletedExceptionally()) {
        current.close();
        current = ready.join();
      }
    } else if (next == null && connections.isOverdue(since)) {
      next = connections.replacement(timeout, this::listen);
    }
    return messages;
  }

  @Override
  public void close() {
    current.close();
    if (next != null) {
      var unused = next.thenAccept(Listening::close);
    }
  }
}

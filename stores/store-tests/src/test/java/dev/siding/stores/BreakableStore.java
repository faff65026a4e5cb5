package dev.siding.stores;

import dev.siding.fixtures.Postgres;
import dev.siding.fixtures.Redis;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;

/** A store that no other test uses, so that it can be taken away and given back. */
interface BreakableStore extends AutoCloseable {
  String url();

  /** A server crashes. A file is locked by another program. */
  void goAway() throws SQLException;

  void comeBack() throws SQLException;

  @Override
  void close() throws SQLException;

  static BreakableStore of(Stores store, Path directory) {
    return switch (store) {
      case SQLITE -> new OnFile(store.newUrl(directory));
      case POSTGRES -> OnPostgres.launch();
      case REDIS -> OnRedis.launch();
    };
  }

  /** Holds SQLite's write lock until the connection is closed. */
  static Connection lockFile(String url) throws SQLException {
    Connection connection = Sql.connect(url);
    Sql.execute(connection, "BEGIN IMMEDIATE");
    return connection;
  }

  final class OnFile implements BreakableStore {
    private final String url;
    private Connection lock;

    OnFile(String url) {
      this.url = url;
    }

    @Override
    public String url() {
      return url;
    }

    @Override
    public void goAway() throws SQLException {
      lock = lockFile(url);
    }

    @Override
    public void comeBack() throws SQLException {
      close();
    }

    @Override
    public void close() throws SQLException {
      if (lock != null) {
        lock.close();
      }
    }
  }

  record OnRedis(Redis server, String url) implements BreakableStore {
    static OnRedis launch() {
      Redis server = Redis.launch("appendfsync always");
      return new OnRedis(server, server.newDatabase());
    }

    @Override
    public void goAway() {
      server.crash();
    }

    @Override
    public void comeBack() {
      server.start();
    }

    @Override
    public void close() {
      server.close();
    }
  }

  record OnPostgres(Postgres server, String url) implements BreakableStore {
    static OnPostgres launch() {
      Postgres server = Postgres.launch();
      return new OnPostgres(server, server.newDatabase());
    }

    @Override
    public void goAway() {
      server.crash();
    }

    @Override
    public void comeBack() {
      server.start();
    }

    @Override
    public void close() {
      server.close();
    }
  }
}

package dev.siding.internal.jdbc.sqlite;

import dev.siding.QueueException;
import dev.siding.internal.jdbc.Schema;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.List;

/** The file that holds the tables. */
final class SqliteSchema implements Schema {
  private volatile String file = "";

  void setFile(String path) {
    file = path;
  }

  @Override
  public void prepare(Session session) throws SQLException {
    if (session.queryOne(
        "SELECT NOT EXISTS (SELECT 1 FROM sqlite_schema)", row -> row.getBoolean(1))) {
      hideFromOthers();
    }
    if (!session.queryOne("PRAGMA journal_mode = WAL", Session.FIRST_TEXT).equals("wal")) {
      throw new QueueException(
          "The SQLite file cannot be put in WAL mode. Keep it on a local disk.");
    }
  }

  /** SQLite gives a new -wal or -shm the file's permissions, but they may be there already. */
  private void hideFromOthers() {
    for (String suffix : List.of("", "-wal", "-shm")) {
      try {
        Path path = Path.of(file + suffix);
        if (Files.getPosixFilePermissions(path).contains(PosixFilePermission.OTHERS_READ)) {
          Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
        }
      } catch (NoSuchFileException | UnsupportedOperationException nothingToChange) {
        // On Windows, the folder decides.
      } catch (IOException e) {
        Log.warn("Other users can read the jobs in the SQLite file. " + Text.describe(e));
      }
    }
  }

  @Override
  public boolean hasTables(Session session) throws SQLException {
    return session.exists("SELECT 1 FROM sqlite_schema WHERE name = 'siding_format'");
  }

  @Override
  public void lockForMigration(Session session) {
    // The transaction holds the whole file.
  }

  /** An attached file does not count: in WAL mode, a commit to two files is not atomic. */
  @Override
  public boolean isSameStore(Session session) throws SQLException {
    // Unlike a query, this begins no read, after which the caller might be unable to write.
    String main = session.queryOne("PRAGMA database_list", row -> row.getString("file"));
    try {
      return main.equals(file) || Files.isSameFile(Path.of(main), Path.of(file));
    } catch (IOException e) {
      return false;
    }
  }
}

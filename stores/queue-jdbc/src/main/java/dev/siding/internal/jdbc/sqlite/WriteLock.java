package dev.siding.internal.jdbc.sqlite;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.internal.jdbc.connection.SqlCallable;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Text;
import java.io.File;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Waits for the file's one write lock, for as long as those who hold it make progress. */
final class WriteLock {
  static final int BUSY = 5;

  /** This process's writers wait here, in order, rather than all polling the file. */
  private final ReentrantLock local = new ReentrantLock(true);

  private final Duration timeout;
  private volatile File log = new File("");

  WriteLock(Duration timeout) {
    this.timeout = timeout;
  }

  void setFile(String file) {
    log = new File(file + "-wal");
  }

  /** Runs a transaction once this process's earlier ones have ended. */
  <T> T withLocalLock(SqlCallable<T> transaction) throws SQLException {
    if (!Uninterruptibles.tryLockUninterruptibly(local, Duration.ZERO)) {
      Deadline deadline = new Deadline();
      while (!Uninterruptibles.tryLockUninterruptibly(local, timeout)) {
        deadline.check();
      }
    }
    try {
      return transaction.call();
    } finally {
      local.unlock();
    }
  }

  <T> T retryWhileBusy(SqlCallable<T> call) throws SQLException {
    Deadline deadline = null;
    while (true) {
      try {
        return call.call();
      } catch (SQLException e) {
        if (e.getErrorCode() != BUSY) {
          throw e;
        }
        if (Text.message(e).contains("BUSY_SNAPSHOT")) {
          throw new SQLException(
              "The transaction has read data that another has since changed, so it cannot write."
                  + " Begin it with transaction_mode=IMMEDIATE.",
              e);
        }
        deadline = deadline == null ? new Deadline() : deadline;
        deadline.check();
        Uninterruptibles.sleepUninterruptibly(
            ThreadLocalRandom.current().nextLong(100, 1000), TimeUnit.MICROSECONDS);
      }
    }
  }

  /** Passes after a whole timeout in which nobody wrote to the write-ahead log. */
  private final class Deadline {
    private long since = SystemClock.nanos();
    private long logTime = log.lastModified();

    void check() throws SQLException {
      if (SystemClock.nanos() - since < timeout.toNanos()) {
        return;
      }
      long before = logTime;
      logTime = log.lastModified();
      since = SystemClock.nanos();
      if (logTime == before) {
        throw new SQLException(
            "Another transaction has held the file's write lock for "
                + Text.duration(timeout)
                + " with no progress. If it is the caller's own, push with within(connection).",
            null,
            BUSY);
      }
    }
  }
}

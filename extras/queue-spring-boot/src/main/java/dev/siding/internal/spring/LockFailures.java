package dev.siding.internal.spring;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import dev.siding.QueueException;
import dev.siding.internal.store.StoreException;
import java.sql.SQLException;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.dao.QueryTimeoutException;

/** Gives a clash with another transaction the type that Spring's retry rules look for. */
final class LockFailures {
  private static final int SQLITE_BUSY = 5;

  private LockFailures() {}

  static RuntimeException translate(QueueException failure) {
    String message = Strings.nullToEmpty(failure.getMessage());
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause instanceof StoreException store
          && (store.kind == StoreException.Kind.BUSY
              || store.kind == StoreException.Kind.KEY_LOCKED)) {
        return new CannotAcquireLockException(message, failure);
      }
      if (cause instanceof SQLException sql) {
        switch (Strings.nullToEmpty(sql.getSQLState())) {
          case "40001", "55P03" -> {
            return new CannotAcquireLockException(message, failure);
          }
          case "40P01" -> {
            return new PessimisticLockingFailureException(message, failure);
          }
          case "57014" -> {
            return new QueryTimeoutException(message, failure);
          }
          default -> {
            if (sql.getErrorCode() == SQLITE_BUSY) {
              return new CannotAcquireLockException(message, failure);
            }
          }
        }
      }
    }
    return failure;
  }
}

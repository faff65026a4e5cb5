package dev.siding.internal.spring;

import dev.siding.internal.support.Log;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * In IMMEDIATE mode SQLite's driver locks the file again as soon as a transaction ends. Spring
 * frees it by restoring auto-commit, but only after the callbacks, whose pushes would wait for that
 * in vain. This restores it before them, as Hibernate does by itself.
 */
record SqliteUnlocker(DataSource source)
    implements TransactionExecutionListener, TransactionSynchronization {
  static void install(DataSource source, ApplicationContext context) {
    SqliteUnlocker unlocker = new SqliteUnlocker(TransactionConnections.keyOf(source));
    // Asking this context for its managers would make them now, and one may need the queue.
    context.getBean(TransactionFollower.class).unlockWith(unlocker);
    ApplicationContext parent = context.getParent();
    if (parent != null) {
      parent.getBeanProvider(TransactionManager.class).stream()
          .filter(unlocker::isFor)
          .forEach(manager -> ((DataSourceTransactionManager) manager).addListener(unlocker));
    }
  }

  boolean isFor(TransactionManager manager) {
    return manager instanceof DataSourceTransactionManager jdbc
        && source.equals(jdbc.getDataSource());
  }

  @Override
  public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
    if (failure == null
        && transaction.isNewTransaction()
        && TransactionSynchronizationManager.isSynchronizationActive()) {
      TransactionSynchronizationManager.registerSynchronization(this);
    }
  }

  @Override
  public int getOrder() {
    return Ordered.HIGHEST_PRECEDENCE;
  }

  @Override
  public void afterCommit() {
    unlock();
  }

  @Override
  public void afterCompletion(int status) {
    if (status == STATUS_ROLLED_BACK) {
      unlock();
    }
  }

  private void unlock() {
    if (TransactionSynchronizationManager.getResource(source) instanceof ConnectionHolder holder) {
      try {
        holder.getConnection().setAutoCommit(true);
      } catch (SQLException e) {
        Log.warn("The SQLite file stays locked until this transaction's callbacks have run.", e);
      }
    }
  }
}

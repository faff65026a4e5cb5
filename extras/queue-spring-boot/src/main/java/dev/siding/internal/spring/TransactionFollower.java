package dev.siding.internal.spring;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Follows each transaction from its beginning. Otherwise a first push from an after-commit callback
 * would take the finished transaction for an open one, and be lost in it.
 */
final class TransactionFollower implements BeanPostProcessor {
  private volatile @Nullable SqliteUnlocker unlocker;

  /** Applies to every manager, whether it is made before this call or after. */
  void unlockWith(SqliteUnlocker unlocker) {
    this.unlocker = unlocker;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean instanceof AbstractPlatformTransactionManager manager) {
      manager.addListener(new Listener(this, manager));
    }
    return bean;
  }

  private record Listener(TransactionFollower follower, PlatformTransactionManager manager)
      implements TransactionExecutionListener {
    /** A transaction of another manager stays bound while this one's runs inside it. */
    private static final ThreadLocal<List<Object>> BOUND_BEFORE = new ThreadLocal<>();

    @Override
    public void beforeBegin(TransactionExecution transaction) {
      BOUND_BEFORE.set(SpringTransaction.bound());
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
      List<Object> own = SpringTransaction.bound();
      own.removeAll(requireNonNullElse(BOUND_BEFORE.get(), List.of()));
      BOUND_BEFORE.remove();
      if (failure == null && TransactionSynchronizationManager.isSynchronizationActive()) {
        SpringTransaction.follow(manager, own);
      }
      SqliteUnlocker unlocker = follower.unlocker;
      if (unlocker != null && unlocker.isFor(manager)) {
        unlocker.afterBegin(transaction, failure);
      }
    }

    /** Runs after every synchronization, and is the last call that can stop the commit. */
    @Override
    public void beforeCommit(TransactionExecution transaction) {
      if (transaction.isNewTransaction()
          && !transaction.isRollbackOnly()
          && TransactionSynchronizationManager.isSynchronizationActive()) {
        SpringTransaction.follow(null, List.of()).committing();
      }
    }
  }
}

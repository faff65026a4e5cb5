package dev.siding.internal.spring;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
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
  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean instanceof AbstractPlatformTransactionManager manager) {
      manager.addListener(new Beginnings(manager));
    }
    return bean;
  }

  private record Beginnings(PlatformTransactionManager manager)
      implements TransactionExecutionListener {
    /** A transaction of another manager stays bound while this one's runs inside it. */
    private static final ThreadLocal<List<Object>> BOUND_BEFORE = new ThreadLocal<>();

    @Override
    public void beforeBegin(TransactionExecution transaction) {
      BOUND_BEFORE.set(bound());
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
      List<Object> own = bound();
      own.removeAll(requireNonNullElse(BOUND_BEFORE.get(), List.of()));
      BOUND_BEFORE.remove();
      if (failure == null && TransactionSynchronizationManager.isSynchronizationActive()) {
        SpringTransaction.follow(manager, own);
      }
    }

    private static List<Object> bound() {
      return new ArrayList<>(TransactionSynchronizationManager.getResourceMap().values());
    }
  }
}

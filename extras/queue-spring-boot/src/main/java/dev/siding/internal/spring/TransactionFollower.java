package dev.siding.internal.spring;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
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
      manager.addListener(
          new TransactionExecutionListener() {
            @Override
            public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
              if (failure == null && TransactionSynchronizationManager.isSynchronizationActive()) {
                SpringTransaction.follow(manager);
              }
            }
          });
    }
    return bean;
  }
}

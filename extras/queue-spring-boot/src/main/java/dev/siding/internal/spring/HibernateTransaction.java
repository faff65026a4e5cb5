package dev.siding.internal.spring;

import jakarta.persistence.EntityManager;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import java.util.function.Consumer;
import org.hibernate.Transaction;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Hibernate flushes, commits and calls its post-commit listeners within what Spring sees as one
 * step. This tells which side of the commit a push is on.
 */
final class HibernateTransaction implements Synchronization {
  private final SessionImplementor session;
  private final Consumer<Boolean> onEnd;
  private boolean reachedCommit;
  private boolean committed;

  private HibernateTransaction(SessionImplementor session, Consumer<Boolean> onEnd) {
    this.session = session;
    this.onEnd = onEnd;
  }

  /**
   * The one that this manager has just begun, if it is Hibernate's. {@code onEnd} is told whether
   * it committed, before any post-commit listener.
   */
  static @Nullable HibernateTransaction of(
      @Nullable PlatformTransactionManager manager, Consumer<Boolean> onEnd) {
    if (manager instanceof ResourceTransactionManager local
        && TransactionSynchronizationManager.getResource(local.getResourceFactory())
            instanceof EntityManagerHolder holder) {
      EntityManager entities = holder.getEntityManager();
      if (entities.getTransaction() instanceof Transaction begun) {
        HibernateTransaction followed =
            new HibernateTransaction(entities.unwrap(SessionImplementor.class), onEnd);
        begun.registerSynchronization(followed);
        return followed;
      }
    }
    return null;
  }

  boolean isConnected() {
    return session.getJdbcCoordinator().getLogicalConnection().isPhysicallyConnected();
  }

  boolean hasCommitted() {
    return committed;
  }

  /** False if it failed sooner, as in its last flush, which Spring may take for a failed commit. */
  boolean hasReachedCommit() {
    return reachedCommit;
  }

  /** Hibernate calls this between the last flush and the commit, and not before a rollback. */
  @Override
  public void beforeCompletion() {
    reachedCommit = true;
  }

  @Override
  public void afterCompletion(int status) {
    committed = status == Status.STATUS_COMMITTED;
    onEnd.accept(committed);
  }
}

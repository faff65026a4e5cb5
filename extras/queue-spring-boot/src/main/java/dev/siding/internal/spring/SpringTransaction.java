package dev.siding.internal.spring;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.OpenTransaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ClassUtils;

/** One of Spring's transactions, and what waits for its end. Used by its own thread alone. */
final class SpringTransaction implements OpenTransaction, TransactionSynchronization {
  private static final Object KEY = SpringTransaction.class;
  private static final boolean HAS_JDBC =
      ClassUtils.isPresent(
          "org.springframework.jdbc.datasource.ConnectionHolder",
          SpringTransaction.class.getClassLoader());

  private final @Nullable PlatformTransactionManager manager;

  /** What it bound as it began. Any other connection is some query's, or another manager's. */
  private final List<Object> resources;

  private final Postponed postponed = new Postponed();
  private final Ending<Runnable> outside =
      new Ending<>() {
        @Override
        public void committed(List<Runnable> work) {
          outside(() -> Postponed.runAll(work));
        }
      };
  private boolean committed;
  private boolean over;

  private SpringTransaction(@Nullable PlatformTransactionManager manager, List<Object> resources) {
    this.manager = manager;
    this.resources = resources;
  }

  /** Null outside a transaction, and in listeners that run after its completion. */
  static @Nullable SpringTransaction current() {
    if (!TransactionSynchronizationManager.isActualTransactionActive()
        || !TransactionSynchronizationManager.isSynchronizationActive()) {
      return null;
    }
    SpringTransaction open = follow(null, List.of());
    return open.over ? null : open;
  }

  /**
   * Follows this thread's transaction from now on. One whose manager is no bean is first seen at a
   * push, when it may already have committed, so it has no resources to join.
   */
  @CanIgnoreReturnValue
  static SpringTransaction follow(
      @Nullable PlatformTransactionManager manager, List<Object> resources) {
    if (TransactionSynchronizationManager.getResource(KEY) instanceof SpringTransaction known) {
      return known;
    }
    SpringTransaction begun = new SpringTransaction(manager, resources);
    TransactionSynchronizationManager.registerSynchronization(begun);
    begun.resume();
    return begun;
  }

  @Override
  public @Nullable Connection connectionTo(DataSource source) {
    if (!HAS_JDBC) {
      return null;
    }
    // Transaction managers look through this proxy.
    DataSource key =
        source instanceof TransactionAwareDataSourceProxy proxy
            ? requireNonNull(proxy.getTargetDataSource())
            : source;
    return !committed
            && !TransactionSynchronizationManager.isCurrentTransactionReadOnly()
            && TransactionSynchronizationManager.getResource(key) instanceof ConnectionHolder holder
            && resources.contains(holder)
            && !routes(key)
        ? holder.getConnection()
        : null;
  }

  /** Such a source may have given this thread a database in which no worker looks. */
  private static boolean routes(DataSource source) {
    try {
      return source.isWrapperFor(AbstractRoutingDataSource.class);
    } catch (SQLException cannotUnwrap) {
      return false;
    }
  }

  @Override
  public <T> void atEnd(Ending<T> ending, T item) {
    postponed.add(ending, item);
  }

  @Override
  public void afterCommit(Runnable work) {
    postponed.add(outside, work);
  }

  /**
   * Spring keeps a committed transaction bound, and what joined it now would never be committed.
   */
  private void outside(Runnable work) {
    if (manager == null) {
      work.run();
    } else {
      new TransactionTemplate(
              manager,
              new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_NOT_SUPPORTED))
          .executeWithoutResult(status -> work.run());
    }
  }

  /** First, so that it knows of the commit before any callback that may push. */
  @Override
  public int getOrder() {
    return Ordered.HIGHEST_PRECEDENCE;
  }

  @Override
  public void suspend() {
    TransactionSynchronizationManager.unbindResource(KEY);
  }

  @Override
  public void resume() {
    TransactionSynchronizationManager.bindResource(KEY, this);
  }

  @Override
  public void savepoint(Object savepoint) {
    postponed.mark(savepoint);
  }

  @Override
  public void savepointRollback(Object savepoint) {
    postponed.rollBackTo(savepoint);
  }

  /** The pushes go last, since an exception from them would skip the callbacks that follow. */
  @Override
  public void beforeCompletion() {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            over = true;
            postponed.commit();
          }
        });
  }

  @Override
  public void afterCommit() {
    committed = true;
  }

  @Override
  public void afterCompletion(int status) {
    suspend();
    if (status == STATUS_COMMITTED) {
      // Something is left only if another callback threw.
      postponed.commit();
    } else {
      postponed.rollBack();
    }
  }
}

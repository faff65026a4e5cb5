package dev.siding.internal.spring;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.PushException;
import dev.siding.QueueException;
import dev.siding.spi.HostTransaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** One of Spring's transactions, and what waits for its end. Used by its own thread alone. */
final class SpringTransaction implements HostTransaction, TransactionSynchronization {
  private static final Object KEY = SpringTransaction.class;

  /** Is bound while callbacks run for a commit that the database made a rollback. */
  private static final Object FALSE_COMMIT = new Object();

  private static final String ABORTED =
      "A SQL error was caught inside this transaction, so PostgreSQL has rolled back all of it,"
          + " and none of its jobs will run. Let the error out, or run that statement with"
          + " Propagation.NESTED or REQUIRES_NEW.";

  /** How far the transaction has got. */
  private enum Phase {
    /** A push can join it. */
    OPEN,
    /** Its connection may have committed, so a push waits for the end. */
    ENDING,
    /** A push has nothing to do with it. */
    OVER
  }

  private final @Nullable PlatformTransactionManager manager;

  /** What it bound as it began. Any other connection is some query's, or another manager's. */
  private final List<Object> resources;

  private final DeferredWork deferred = new DeferredWork();
  private Phase phase = Phase.OPEN;
  private @Nullable HibernateTransaction hibernate;

  /** Null until the commit begins. */
  private @Nullable TransactionConnections committingOn;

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
    return open.phase == Phase.OVER ? null : open;
  }

  /** Refuses a push from a callback that takes a rollback for a commit. */
  static void checkNoFalseCommit() {
    if (TransactionSynchronizationManager.isActualTransactionActive()
        && TransactionSynchronizationManager.getResourceMap().containsValue(FALSE_COMMIT)) {
      throw new PushException(ABORTED);
    }
  }

  static List<Object> bound() {
    return new ArrayList<>(TransactionSynchronizationManager.getResourceMap().values());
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
    if (OptionalDependency.HIBERNATE.isPresent && OptionalDependency.SPRING_ORM.isPresent) {
      begun.hibernate = HibernateTransaction.of(manager, begun::endedByHibernate);
    }
    return begun;
  }

  private void endedByHibernate(boolean committed) {
    phase = committed ? Phase.ENDING : Phase.OVER;
  }

  @Override
  public @Nullable Connection connectionTo(DataSource source) {
    if (!OptionalDependency.SPRING_JDBC.isPresent) {
      return null;
    }
    DataSource key = TransactionConnections.keyOf(source);
    return phase == Phase.OPEN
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
    deferred.add(ending, item);
  }

  void onceCommitted(Runnable work, Consumer<QueueException> inDoubt) {
    // An ending of its own, so that its failure stops no other work.
    deferred.add(
        new Ending<>() {
          @Override
          public void committed(List<Runnable> one) {
            outside(work);
          }

          @Override
          public void inDoubt(List<Runnable> one, QueueException why) {
            inDoubt.accept(why);
          }
        },
        work);
  }

  /**
   * Spring keeps a committed transaction bound, and what joined it now would never be committed.
   */
  void outside(Runnable work) {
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
    deferred.mark(savepoint);
  }

  @Override
  public void savepointRollback(Object savepoint) {
    deferred.rollBackTo(savepoint);
  }

  @Override
  public void beforeCommit(boolean readOnly) {
    if (manager == null) {
      committing();
    }
  }

  /** PostgreSQL answers the commit of a transaction that had an error with a silent rollback. */
  void committing() {
    TransactionConnections connections = connections();
    if (connections.anyAborted()) {
      if (!deferred.isEmpty()) {
        // Spring skips the rollback for one of its own TransactionExceptions.
        throw new QueueException(ABORTED);
      }
      if (!TransactionSynchronizationManager.hasResource(this)) {
        TransactionSynchronizationManager.bindResource(this, FALSE_COMMIT);
      }
    }
    committingOn = connections;
  }

  /** One that is opened only on demand is not opened for a transaction that has pushed nothing. */
  private TransactionConnections connections() {
    boolean pushed = !deferred.isEmpty();
    return OptionalDependency.SPRING_JDBC.isPresent
            && (hibernate != null
                ? hibernate.isConnected()
                : pushed || manager instanceof DataSourceTransactionManager)
        ? TransactionConnections.among(manager == null ? bound() : resources, pushed)
        : TransactionConnections.NONE;
  }

  /** The pushes go last, since an exception from them would skip the callbacks that follow. */
  @Override
  public void beforeCompletion() {
    // Hibernate has yet to flush, and says when it has committed. Others call listeners unseen.
    if (hibernate == null) {
      phase = Phase.ENDING;
    }
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            phase = Phase.OVER;
            deferred.commit();
          }

          @Override
          public void afterCompletion(int status) {
            TransactionSynchronizationManager.unbindResourceIfPossible(SpringTransaction.this);
          }
        });
  }

  @Override
  public void afterCommit() {
    phase = Phase.ENDING;
  }

  @Override
  public void afterCompletion(int status) {
    suspend();
    phase = Phase.OVER;
    // Spring also reports a rollback when a listener throws after Hibernate's commit.
    if (status == STATUS_COMMITTED || (hibernate != null && hibernate.hasCommitted())) {
      // Something is left only if another callback threw.
      deferred.commit();
    } else if (committingOn != null
        && (hibernate == null || hibernate.hasReachedCommit())
        && (status == STATUS_UNKNOWN || committingOn.anyClosed())) {
      deferred.inDoubt(
          new QueueException(
              "The push waited for a commit that gave no clear answer. The transaction may have"
                  + " committed: if its data is there, push the job again."));
    } else {
      deferred.rollBack();
    }
  }
}

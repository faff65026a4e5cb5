package dev.siding.internal.stored;

import dev.siding.PushException;
import dev.siding.internal.config.Setting;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.enqueue.IdGenerator;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.enqueue.PushTarget;
import dev.siding.internal.enqueue.PushWriter;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.worker.AfterCommitPush;
import dev.siding.internal.worker.CapacityLimiter;
import dev.siding.spi.BackendContext;
import dev.siding.spi.HostIntegration;
import dev.siding.spi.HostTransaction;
import java.sql.Connection;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the transaction for a stored push: the host's if the store is that database, one after it
 * if not, and a group commit if there is none.
 */
final class StoredPushTarget implements PushTarget {
  private final HostIntegration host;
  private final @Nullable DataSource dataSource;
  private final PushWriter pushWriter;
  private final IdGenerator ids;
  private final CapacityLimiter limiter;
  private final GroupCommitter committer;
  private final AfterCommitPush afterCommit;
  private final CommitNotifier commitNotifier;

  StoredPushTarget(
      BackendContext context,
      Engine engine,
      IdGenerator ids,
      CapacityLimiter limiter,
      Notifier notifier) {
    this.host = context.host();
    this.dataSource = context.dataSource();
    this.pushWriter = engine.pushWriter;
    this.ids = ids;
    this.limiter = limiter;
    committer =
        new GroupCommitter(
            pushWriter, engine.repository.keyWaits, Setting.pushTimeout(context.settings()));
    afterCommit = new AfterCommitPush(pushWriter, this, committer::push);
    commitNotifier = new CommitNotifier(notifier);
  }

  @Override
  public long nextId() {
    return ids.next();
  }

  @Override
  public void accept(List<NewJob> jobs) {
    write(jobs, this::route);
  }

  /** A push is counted only while it is being written, so that closing waits for it. */
  @Override
  public void write(List<NewJob> jobs, Consumer<List<NewJob>> writer) {
    limiter.acquire(1);
    try {
      writer.accept(jobs);
    } finally {
      limiter.release(1);
    }
  }

  private void route(List<NewJob> jobs) {
    HostTransaction open = host.transaction();
    if (open == null) {
      committer.push(jobs);
      return;
    }
    Connection transaction = dataSource == null ? null : open.connectionTo(dataSource);
    if (transaction == null) {
      open.atEnd(afterCommit, jobs);
    } else {
      writeWithin(transaction, jobs);
      commitNotifier.follow(open, jobs);
    }
  }

  void writeWithin(Connection transaction, List<NewJob> jobs) {
    try {
      pushWriter.writeWithin(transaction, jobs);
    } catch (StoreException e) {
      throw host.translate(
          new PushException(
              "The push failed inside the caller's transaction, so roll that back. "
                  + e.getMessage(),
              0,
              e));
    }
  }

  /** Whether a push is being written, or waits for its transaction to commit. */
  boolean isPushing() {
    return !limiter.isEmpty() || commitNotifier.isAnyOpen();
  }
}

package dev.siding.internal.stored;

import com.google.common.collect.Iterables;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.enqueue.PushWriter;
import dev.siding.internal.store.Store;
import dev.siding.spi.HostTransaction;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Wakes the workers for pushes that have been committed by the host's transaction. */
final class CommitNotifier implements HostTransaction.Ending<List<NewJob>> {
  private final Store.Listener notifier;
  private final AtomicInteger uncommitted = new AtomicInteger();

  CommitNotifier(Store.Listener notifier) {
    this.notifier = notifier;
  }

  void follow(HostTransaction transaction, List<NewJob> push) {
    uncommitted.incrementAndGet();
    transaction.atEnd(this, push);
  }

  boolean isAnyOpen() {
    return uncommitted.get() > 0;
  }

  @Override
  public void rolledBack(List<List<NewJob>> pushes) {
    uncommitted.addAndGet(-pushes.size());
  }

  @Override
  public void committed(List<List<NewJob>> pushes) {
    uncommitted.addAndGet(-pushes.size());
    Iterables.concat(pushes).forEach(NewJob::markCommitted);
    PushWriter.announce(Iterables.concat(pushes), notifier);
  }
}

package dev.siding.internal.stored;

import com.google.common.collect.Iterables;
import dev.siding.JobOptions;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.store.Notifications;
import dev.siding.internal.store.Store;
import dev.siding.spi.HostTransaction;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Wakes the workers for pushes that have been committed by the host's transaction. */
final class CommitNotifier implements HostTransaction.Ending<List<NewJob>> {
  private final Store.Listener announcer;
  private final AtomicInteger uncommitted = new AtomicInteger();

  CommitNotifier(Store.Listener announcer) {
    this.announcer = announcer;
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
    Notifications notifications = new Notifications();
    for (NewJob newJob : Iterables.concat(pushes)) {
      newJob.markCommitted();
      JobOptions options = newJob.spec().options;
      if (options.involvesOthers() || options.delay().isPresent() || options.at().isPresent()) {
        // Only a survey can tell when it is due.
        notifications.onChange();
      } else {
        notifications.onJobAvailable(options.queue(), Store.NOW);
      }
    }
    notifications.replay(announcer);
  }
}

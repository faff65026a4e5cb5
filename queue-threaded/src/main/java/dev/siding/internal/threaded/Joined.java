package dev.siding.internal.threaded;

import com.google.common.collect.Iterables;
import dev.siding.JobOptions;
import dev.siding.internal.OpenTransaction;
import dev.siding.internal.engine.Draft;
import dev.siding.internal.store.News;
import dev.siding.internal.store.Store;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Wakes the workers for pushes that have been committed by the host's transaction. */
final class Joined implements OpenTransaction.Ending<List<Draft>> {
  private final Store.Listener announcer;
  private final AtomicInteger uncommitted = new AtomicInteger();

  Joined(Store.Listener announcer) {
    this.announcer = announcer;
  }

  void follow(OpenTransaction transaction, List<Draft> push) {
    uncommitted.incrementAndGet();
    transaction.atEnd(this, push);
  }

  boolean isAnyOpen() {
    return uncommitted.get() > 0;
  }

  @Override
  public void rolledBack(List<List<Draft>> pushes) {
    uncommitted.addAndGet(-pushes.size());
  }

  @Override
  public void committed(List<List<Draft>> pushes) {
    uncommitted.addAndGet(-pushes.size());
    News news = new News();
    for (Draft draft : Iterables.concat(pushes)) {
      draft.markCommitted();
      JobOptions options = draft.spec().options;
      if (options.involvesOthers() || options.delay().isPresent() || options.at().isPresent()) {
        // Only a survey can tell when it is due.
        news.heardOfChange();
      } else {
        news.heard(options.queue(), Store.NOW);
      }
    }
    news.tell(announcer);
  }
}

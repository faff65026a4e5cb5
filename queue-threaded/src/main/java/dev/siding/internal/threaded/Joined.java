package dev.siding.internal.threaded;

import com.google.common.collect.Iterables;
import dev.siding.JobOptions;
import dev.siding.internal.OpenTransaction;
import dev.siding.internal.engine.Draft;
import dev.siding.internal.store.News;
import dev.siding.internal.store.Store;
import java.util.List;

/** Wakes the workers for pushes that have been committed by the host's transaction. */
record Joined(Store.Listener announcer) implements OpenTransaction.Ending<List<Draft>> {
  @Override
  public void committed(List<List<Draft>> pushes) {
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

package dev.siding.internal.worker;

import dev.siding.QueueException;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.enqueue.AtomicPush;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.enqueue.NotRun;
import dev.siding.internal.support.Text;
import dev.siding.spi.HostTransaction;
import java.util.List;

/**
 * Keeps pushes back until the host's transaction has committed. They were checked and given their
 * ids at the push, so that a bad job fails the transaction.
 */
public record AfterCommitPush(Engine engine, AtomicPush.Doorway direct)
    implements HostTransaction.Ending<List<NewJob>> {
  @Override
  public void committed(List<List<NewJob>> pushes) {
    List<NewJob> all = pushes.stream().flatMap(List::stream).toList();
    // Only a job that involves others can be refused by now, and it must fail no other push.
    boolean plain = all.stream().noneMatch(newJob -> newJob.spec().coordinated);
    QueueException first = null;
    for (List<NewJob> push : plain ? List.of(all) : pushes) {
      try {
        direct.write(push);
      } catch (RuntimeException e) {
        QueueException lost = report(push, e);
        first = first == null ? lost : first;
      }
    }
    if (first != null) {
      throw first;
    }
  }

  private QueueException report(List<NewJob> push, RuntimeException cause) {
    QueueException lost =
        new QueueException(
            "The transaction has committed, but a push that waited for it failed. "
                + Text.message(cause),
            cause);
    NotRun.report(push, lost, engine, engine.config.failures);
    return lost;
  }

  @Override
  public void rolledBack(List<List<NewJob>> pushes) {
    pushes.forEach(push -> direct.discard(push.size()));
  }

  @Override
  public void inDoubt(List<List<NewJob>> pushes, QueueException why) {
    rolledBack(pushes);
    pushes.forEach(push -> NotRun.report(push, why, engine, engine.config.failures));
  }
}

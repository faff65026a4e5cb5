package dev.siding.internal.threaded;

import dev.siding.QueueException;
import dev.siding.internal.OpenTransaction;
import dev.siding.internal.Text;
import dev.siding.internal.engine.Draft;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.engine.Gathering;
import dev.siding.internal.engine.NotRun;
import java.util.List;

/**
 * Keeps pushes back until the host's transaction has committed. They were checked and given their
 * ids at the push, so that a bad job fails the transaction.
 */
record Withholding(Engine engine, Gathering.Doorway direct)
    implements OpenTransaction.Ending<List<Draft>> {
  @Override
  public void committed(List<List<Draft>> pushes) {
    List<Draft> all = pushes.stream().flatMap(List::stream).toList();
    // Only a job that involves others can be refused by now, and it must fail no other push.
    boolean plain = all.stream().noneMatch(draft -> draft.spec().coordinated);
    QueueException first = null;
    for (List<Draft> push : plain ? List.of(all) : pushes) {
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

  private QueueException report(List<Draft> push, RuntimeException cause) {
    QueueException lost =
        new QueueException(
            "The transaction has committed, but a push that waited for it failed. "
                + Text.message(cause),
            cause);
    NotRun.report(push, lost, engine, engine.runner.failures);
    return lost;
  }

  @Override
  public void rolledBack(List<List<Draft>> pushes) {
    pushes.forEach(push -> direct.discard(push.size()));
  }

  @Override
  public void inDoubt(List<List<Draft>> pushes, QueueException why) {
    rolledBack(pushes);
    pushes.forEach(push -> NotRun.report(push, why, engine, engine.runner.failures));
  }
}

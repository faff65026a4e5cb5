package dev.siding.internal.threaded;

import dev.siding.JobFailure;
import dev.siding.QueueException;
import dev.siding.internal.OpenTransaction;
import dev.siding.internal.Text;
import dev.siding.internal.engine.Draft;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.engine.Gathering;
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
    push.stream()
        .filter(Draft::isJob)
        .forEach(
            draft ->
                engine.runner.failures.report(
                    new JobFailure(
                        Long.toString(draft.id()),
                        engine.decode(draft.spec()),
                        lost,
                        0,
                        JobFailure.Next.NOT_RUN)));
    return lost;
  }

  @Override
  public void rolledBack(List<List<Draft>> pushes) {
    pushes.forEach(push -> direct.discard(push.size()));
  }
}

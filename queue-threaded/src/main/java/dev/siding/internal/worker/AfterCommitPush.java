package dev.siding.internal.worker;

import dev.siding.QueueException;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.enqueue.PushTarget;
import dev.siding.internal.enqueue.PushWriter;
import dev.siding.internal.support.Text;
import dev.siding.spi.HostTransaction;
import java.util.List;
import java.util.function.Consumer;

/**
 * Keeps pushes back until the host's transaction has committed. They were checked and given their
 * ids at the push, so that a bad job fails the transaction.
 */
public record AfterCommitPush(
    PushWriter pushWriter, PushTarget target, Consumer<List<NewJob>> writer)
    implements HostTransaction.Ending<List<NewJob>> {
  @Override
  public void committed(List<List<NewJob>> pushes) {
    List<NewJob> all = pushes.stream().flatMap(List::stream).toList();
    // Only a job that involves others can be refused by now, and it must fail no other push.
    boolean together = all.stream().noneMatch(newJob -> newJob.spec().coordinated);
    QueueException first = null;
    for (List<NewJob> push : together ? List.of(all) : pushes) {
      try {
        target.write(push, writer);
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
    pushWriter.reportNotRun(push, lost);
    return lost;
  }

  @Override
  public void rolledBack(List<List<NewJob>> pushes) {
    pushes.forEach(push -> target.discard(push.size()));
  }

  @Override
  public void inDoubt(List<List<NewJob>> pushes, QueueException why) {
    rolledBack(pushes);
    pushes.forEach(push -> pushWriter.reportNotRun(push, why));
  }
}

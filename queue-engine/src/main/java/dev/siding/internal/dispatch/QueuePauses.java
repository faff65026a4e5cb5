package dev.siding.internal.dispatch;

import dev.siding.internal.engine.Engine;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.lifecycle.OutcomeWriter;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Transaction;
import dev.siding.internal.support.Validation;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A named queue is paused for as long as its key exists. */
public final class QueuePauses {
  public static final String PREFIX = Transaction.PAUSE_PREFIX;

  private QueuePauses() {}

  public static void set(Engine engine, String queue, boolean paused) {
    String name = PREFIX + Validation.queueName(queue);
    engine.write(
        unit -> {
          if (paused) {
            unit.tx.putKeys(List.of(new KeyRecord(name, 0, unit.now, "")));
          } else {
            unit.tx.deleteKeys(List.of(name));
          }
          unit.tx.announceChange();
          return paused;
        });
  }

  /**
   * Hands back, from rows just claimed, those of paused queues. Another process may have paused one
   * since the agenda was made; this way no job pushed after a pause starts before the resume.
   */
  public static List<JobRow> withhold(UnitOfWork unit, List<JobRow> claimed, Set<String> queues) {
    Set<String> paused =
        queuesIn(unit.tx.findKeys(queues.stream().map(queue -> PREFIX + queue).toList()));
    if (paused.isEmpty()) {
      return claimed;
    }
    OutcomeWriter settling = new OutcomeWriter(unit);
    unit.apply(
        claimed.stream()
            .filter(row -> paused.contains(row.queue()))
            .map(row -> settling.after(row, Outcome.HANDED_BACK))
            .toList());
    unit.tx.announceChange();
    return claimed.stream().filter(row -> !paused.contains(row.queue())).toList();
  }

  public static Set<String> queuesIn(List<KeyRecord> keys) {
    return keys.stream()
        .map(key -> key.name().substring(PREFIX.length()))
        .collect(Collectors.toSet());
  }
}

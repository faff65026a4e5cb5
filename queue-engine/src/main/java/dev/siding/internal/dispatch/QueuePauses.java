package dev.siding.internal.dispatch;

import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.JobTransitions;
import dev.siding.internal.lifecycle.Outcome;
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

  public static void set(JobRepository repository, String queue, boolean paused) {
    String name = PREFIX + Validation.queueName(queue);
    repository.run(
        unit -> {
          if (paused) {
            unit.tx.putKeys(List.of(new KeyRecord(name, 0, unit.now, "")));
          } else {
            unit.tx.deleteKeys(List.of(name));
          }
          unit.announceChange();
        });
  }

  /**
   * Hands back, from rows just claimed, those of paused queues. Another process may have paused one
   * since this one last read the pauses; this way no job pushed after a pause starts before the
   * resume.
   */
  static List<JobRow> handBackPaused(UnitOfWork unit, List<JobRow> claimed, Set<String> queues) {
    Set<String> paused =
        queuesIn(unit.tx.findKeys(queues.stream().map(queue -> PREFIX + queue).toList()));
    if (paused.isEmpty()) {
      return claimed;
    }
    JobTransitions transitions = new JobTransitions(unit);
    unit.apply(
        claimed.stream()
            .filter(row -> paused.contains(row.queue()))
            .map(row -> transitions.after(row, Outcome.HANDED_BACK))
            .toList());
    unit.announceChange();
    return claimed.stream().filter(row -> !paused.contains(row.queue())).toList();
  }

  public static Set<String> queuesIn(List<KeyRecord> keys) {
    return keys.stream()
        .map(key -> key.name().substring(PREFIX.length()))
        .collect(Collectors.toSet());
  }
}

package dev.siding.internal.dispatch;

import dev.siding.internal.lifecycle.JobRepository;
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
            unit.tx.putKeys(List.of(new KeyRecord(name, 0, unit.now(), "")));
          } else {
            unit.tx.deleteKeys(List.of(name));
          }
          unit.announceChange();
        });
  }

  public static Set<String> queuesIn(List<KeyRecord> keys) {
    return keys.stream()
        .map(key -> key.name().substring(PREFIX.length()))
        .collect(Collectors.toSet());
  }
}

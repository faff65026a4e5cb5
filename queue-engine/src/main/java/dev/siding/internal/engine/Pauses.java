package dev.siding.internal.engine;

import dev.siding.internal.Limits;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.Transaction;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A named queue is paused for as long as its key exists. */
final class Pauses {
  static final String PREFIX = Transaction.CLOSED;

  private Pauses() {}

  static void set(Engine engine, String queue, boolean paused) {
    String name = PREFIX + Limits.queueName(queue);
    engine.write(
        ledger -> {
          if (paused) {
            ledger.tx.putKeys(List.of(new Key(name, 0, ledger.now, "")));
          } else {
            ledger.tx.deleteKeys(List.of(name));
          }
          ledger.tx.announceChange();
          return paused;
        });
  }

  /**
   * Hands back, from rows just claimed, those of paused queues. Another process may have paused one
   * since the agenda was made; this way no job pushed after a pause starts before the resume.
   */
  static List<Row> withhold(Ledger ledger, List<Row> claimed, Set<String> queues) {
    Set<String> paused =
        queuesIn(ledger.tx.peekKeys(queues.stream().map(queue -> PREFIX + queue).toList()));
    if (paused.isEmpty()) {
      return claimed;
    }
    Settling settling = new Settling(ledger);
    ledger.apply(
        claimed.stream()
            .filter(row -> paused.contains(row.queue()))
            .map(row -> settling.after(row, Outcome.HANDED_BACK))
            .toList());
    ledger.tx.announceChange();
    return claimed.stream().filter(row -> !paused.contains(row.queue())).toList();
  }

  static Set<String> queuesIn(List<Key> keys) {
    return keys.stream()
        .map(key -> key.name().substring(PREFIX.length()))
        .collect(Collectors.toSet());
  }
}

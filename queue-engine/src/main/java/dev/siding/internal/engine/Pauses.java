package dev.siding.internal.engine;

import dev.siding.internal.Limits;
import dev.siding.internal.store.Key;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A named queue is paused for as long as its key exists. */
final class Pauses {
  static final String PREFIX = "pause/";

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

  static Set<String> queuesIn(List<Key> keys) {
    return keys.stream()
        .map(key -> key.name().substring(PREFIX.length()))
        .collect(Collectors.toSet());
  }
}

package dev.siding.internal.engine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.store.Key;
import java.util.List;

/**
 * Goes round the keys of gates, unique jobs and batches, a page at a time. It removes those whose
 * jobs are gone, and moves on whatever a caller's transaction held up and then rolled back.
 */
final class Upkeep {
  static final String PREFIX = "key/";

  private static final int PAGE = 500;

  private final Engine engine;
  private String last = "";

  Upkeep(Engine engine) {
    this.engine = engine;
  }

  /** Returns whether the next page is worth doing at once. */
  @CanIgnoreReturnValue
  boolean step() {
    List<Key> keys = engine.store.catalog().keys(PREFIX, last, PAGE);
    last = keys.size() < PAGE ? "" : keys.get(PAGE - 1).name();
    if (keys.isEmpty()) {
      return false;
    }
    List<String> gates = keys.stream().map(Key::name).filter(Pass::isGate).toList();
    int removed =
        engine.write(
            ledger -> {
              int dropped =
                  Uniques.sweep(
                      ledger,
                      keys.stream()
                          .filter(
                              key ->
                                  key.name().startsWith(Uniques.UNIQUE)
                                      || key.name().startsWith(Uniques.COALESCE))
                          .toList());
              if (!gates.isEmpty()) {
                ledger.coordination().gates.mend(gates);
              }
              for (Key key : keys) {
                if (key.name().startsWith(Tally.PREFIX)
                    && !Tally.of(key).closed
                    && Tally.of(key).progress().pending() == 0) {
                  ledger.coordination().batches.touch(key.name());
                }
              }
              ledger.followUp();
              return dropped + gates.size() - ledger.tx.peekKeys(gates).size();
            });
    return removed > 0 && !last.isEmpty();
  }
}

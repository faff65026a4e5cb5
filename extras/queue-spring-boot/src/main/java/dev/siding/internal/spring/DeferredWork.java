package dev.siding.internal.spring;

import dev.siding.QueueException;
import dev.siding.spi.HostTransaction.Ending;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** What waits for one transaction's end, in order, with the positions of its savepoints. */
final class DeferredWork {
  private record Item(Ending<Object> ending, Object value) {}

  private final List<Item> items = new ArrayList<>();
  private final Map<Object, Integer> savepoints = new HashMap<>();

  @SuppressWarnings("unchecked") // An ending gets back only the values that came with it.
  <T> void add(Ending<T> ending, T value) {
    items.add(new Item((Ending<Object>) ending, value));
  }

  void mark(Object savepoint) {
    savepoints.put(savepoint, items.size());
  }

  /** A savepoint that was not marked is older than every item. */
  void rollBackTo(Object savepoint) {
    end(Math.min(items.size(), savepoints.getOrDefault(savepoint, 0)), Ending::rolledBack);
  }

  void rollBack() {
    end(0, Ending::rolledBack);
  }

  void commit() {
    end(0, Ending::committed);
  }

  void inDoubt(QueueException why) {
    end(0, (ending, values) -> ending.inDoubt(values, why));
  }

  boolean isEmpty() {
    return items.isEmpty();
  }

  /** Calls every ending, and then throws the first failure. */
  private void end(int from, BiConsumer<Ending<Object>, List<Object>> how) {
    List<Item> ended = items.subList(from, items.size());
    Map<Ending<Object>, List<Object>> byEnding = new LinkedHashMap<>();
    ended.forEach(
        item -> byEnding.computeIfAbsent(item.ending, any -> new ArrayList<>()).add(item.value));
    ended.clear();
    RuntimeException first = null;
    for (Map.Entry<Ending<Object>, List<Object>> group : byEnding.entrySet()) {
      try {
        how.accept(group.getKey(), group.getValue());
      } catch (RuntimeException e) {
        first = first == null ? e : first;
      }
    }
    if (first != null) {
      throw first;
    }
  }
}

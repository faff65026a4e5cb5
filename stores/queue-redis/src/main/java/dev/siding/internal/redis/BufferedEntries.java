package dev.siding.internal.redis;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import dev.siding.internal.store.ListEntry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A transaction's uncommitted changes to lists, which its own reads must see. */
final class BufferedEntries {
  /** For each list, the entries to add (true) and to remove. */
  private final Map<String, NavigableMap<ListEntry, Boolean>> changes = new HashMap<>();

  void add(List<ListEntry> entries) {
    entries.forEach(entry -> changesTo(entry.name()).put(entry, true));
  }

  void remove(List<ListEntry> entries) {
    entries.forEach(entry -> changesTo(entry.name()).put(entry, false));
  }

  boolean isUnchanged(Set<String> lists) {
    return Collections.disjoint(changes.keySet(), lists);
  }

  private Map<ListEntry, Boolean> changesTo(String list) {
    return changes.computeIfAbsent(list, name -> new TreeMap<>());
  }

  /** The stored entries, with these changes made. */
  List<ListEntry> read(RedisReader reader, Map<ListEntry, Integer> after) {
    // Enough more are read to make up for those that this transaction has removed.
    Map<ListEntry, Integer> wanted = new HashMap<>();
    after.forEach(
        (from, limit) ->
            wanted.put(from, Ints.saturatedCast((long) limit + changesAfter(from).size())));
    Map<String, List<ListEntry>> stored =
        reader.entries(wanted).stream().collect(Collectors.groupingBy(ListEntry::name));
    List<ListEntry> found = new ArrayList<>();
    after.forEach(
        (from, limit) -> {
          Set<ListEntry> list = new TreeSet<>(stored.getOrDefault(from.name(), List.of()));
          changesAfter(from)
              .forEach(
                  (entry, added) -> {
                    var unused = added ? list.add(entry) : list.remove(entry);
                  });
          Iterables.addAll(found, Iterables.limit(list, limit));
        });
    return found;
  }

  private Map<ListEntry, Boolean> changesAfter(ListEntry from) {
    return changes.getOrDefault(from.name(), Collections.emptyNavigableMap()).tailMap(from, false);
  }

  void writeTo(Commit commit) {
    for (Map<ListEntry, Boolean> list : changes.values()) {
      list.forEach(
          (entry, added) ->
              commit.write(Commit.Write.LIST_ENTRY, Layout.write(entry), added ? "+" : ""));
    }
  }

  void clear() {
    changes.clear();
  }
}

package dev.siding.internal.coordination.limits;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Transaction;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that wait at limiters. Only the start of each list is read, and changes are written at
 * the end.
 */
final class WaitList {
  private static final int LONGEST_READ = 1000;

  private static final class Head {
    /** Entries that were read or added. */
    final TreeSet<ListEntry> known = new TreeSet<>();

    /** The last entry read from the store. */
    ListEntry readTo;

    /** Whether the store has none after that. */
    boolean complete;

    /** How many the last read asked for. */
    int lastRead;

    Head(String limiter) {
      readTo = ListEntry.start(limiter);
    }

    boolean knowsFirst() {
      return complete || (!known.isEmpty() && known.first().compareTo(readTo) <= 0);
    }
  }

  private final Transaction tx;
  private final Map<String, Head> heads = new HashMap<>();
  private final Set<ListEntry> added = new LinkedHashSet<>();
  private final Set<ListEntry> removed = new LinkedHashSet<>();

  WaitList(Transaction tx) {
    this.tx = tx;
  }

  private Head head(String limiter) {
    return heads.computeIfAbsent(limiter, Head::new);
  }

  /** Reads about so many entries for each of these limiters whose first is not yet known. */
  void read(Map<String, Integer> wanted) {
    Map<ListEntry, Integer> reads = new LinkedHashMap<>();
    wanted.forEach(
        (limiter, count) -> {
          Head head = head(limiter);
          if (!head.knowsFirst()) {
            head.lastRead = Math.min(LONGEST_READ, Math.max(count, head.lastRead * 4));
            reads.put(head.readTo, head.lastRead);
          }
        });
    if (!reads.isEmpty()) {
      addRead(reads, tx.entries(reads));
    }
  }

  /** Takes in what the store gave for these reads. */
  void addRead(Map<ListEntry, Integer> reads, List<ListEntry> read) {
    Map<String, List<ListEntry>> found =
        read.stream().collect(Collectors.groupingBy(ListEntry::name));
    reads.forEach(
        (after, count) -> {
          Head head = head(after.name());
          List<ListEntry> entries = found.getOrDefault(after.name(), List.of());
          head.complete = entries.size() < count;
          for (ListEntry entry : entries) {
            head.readTo = Comparators.max(head.readTo, entry);
            if (!removed.contains(entry)) {
              head.known.add(entry);
            }
          }
        });
  }

  /** The first known entries of a limiter, for loading their jobs in one go. */
  Iterable<ListEntry> peek(String limiter, int count) {
    return Iterables.limit(head(limiter).known, count);
  }

  @Nullable ListEntry first(String limiter) {
    Head head = head(limiter);
    while (!head.knowsFirst()) {
      read(Map.of(limiter, 2));
    }
    return head.known.isEmpty() ? null : head.known.first();
  }

  /** Whether jobs may wait here, as far as is known without another read. */
  boolean mayHaveAny(String limiter) {
    Head head = head(limiter);
    return !head.complete || !head.known.isEmpty();
  }

  void add(ListEntry entry) {
    if (head(entry.name()).known.add(entry)) {
      removed.remove(entry);
      added.add(entry);
    }
  }

  /** {@code maybeStored} is false for a job that is only now being pushed. */
  void remove(ListEntry entry, boolean maybeStored) {
    Head head = head(entry.name());
    boolean known = head.known.remove(entry);
    added.remove(entry);
    if (maybeStored && (known || (!head.complete && entry.compareTo(head.readTo) > 0))) {
      removed.add(entry);
    }
  }

  void flush() {
    tx.removeEntries(List.copyOf(removed));
    tx.addEntries(List.copyOf(added));
  }
}

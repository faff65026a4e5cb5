package dev.siding.internal.engine;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import dev.siding.internal.store.Link;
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
 * The jobs that wait at gates. Only the front of each list is read, and changes are written at the
 * end.
 */
final class Tickets {
  private static final int LONGEST_READ = 1000;

  private static final class Front {
    /** Tickets that were read or added. */
    final TreeSet<Link> known = new TreeSet<>();

    /** The last ticket read from the store. */
    Link readTo;

    /** Whether the store has none after that. */
    boolean complete;

    /** How many the last read asked for. */
    int lastRead;

    Front(String gate) {
      readTo = Link.start(gate);
    }

    boolean knowsFirst() {
      return complete || (!known.isEmpty() && known.first().compareTo(readTo) <= 0);
    }
  }

  private final Transaction tx;
  private final Map<String, Front> fronts = new HashMap<>();
  private final Set<Link> added = new LinkedHashSet<>();
  private final Set<Link> removed = new LinkedHashSet<>();

  Tickets(Transaction tx) {
    this.tx = tx;
  }

  private Front front(String gate) {
    return fronts.computeIfAbsent(gate, Front::new);
  }

  /** Reads about so many tickets at each of these gates whose first is not yet known. */
  void read(Map<String, Integer> wanted) {
    Map<Link, Integer> reads = new LinkedHashMap<>();
    wanted.forEach(
        (gate, count) -> {
          Front front = front(gate);
          if (!front.knowsFirst()) {
            front.lastRead = Math.min(LONGEST_READ, Math.max(count, front.lastRead * 4));
            reads.put(front.readTo, front.lastRead);
          }
        });
    Map<String, List<Link>> found =
        reads.isEmpty()
            ? Map.of()
            : tx.links(reads).stream().collect(Collectors.groupingBy(Link::name));
    reads.forEach(
        (after, count) -> {
          Front front = front(after.name());
          List<Link> links = found.getOrDefault(after.name(), List.of());
          front.complete = links.size() < count;
          for (Link link : links) {
            front.readTo = Comparators.max(front.readTo, link);
            if (!removed.contains(link)) {
              front.known.add(link);
            }
          }
        });
  }

  /** The known tickets at the front of a gate, for loading their jobs in one go. */
  Iterable<Link> peek(String gate, int count) {
    return Iterables.limit(front(gate).known, count);
  }

  @Nullable Link first(String gate) {
    Front front = front(gate);
    while (!front.knowsFirst()) {
      read(Map.of(gate, 2));
    }
    return front.known.isEmpty() ? null : front.known.first();
  }

  /** Whether tickets may wait here, as far as is known without another read. */
  boolean mayHaveAny(String gate) {
    Front front = front(gate);
    return !front.complete || !front.known.isEmpty();
  }

  void add(Link ticket) {
    if (front(ticket.name()).known.add(ticket)) {
      removed.remove(ticket);
      added.add(ticket);
    }
  }

  /** {@code maybeStored} is false for a job that is only now being pushed. */
  void remove(Link ticket, boolean maybeStored) {
    Front front = front(ticket.name());
    boolean known = front.known.remove(ticket);
    added.remove(ticket);
    if (maybeStored && (known || (!front.complete && ticket.compareTo(front.readTo) > 0))) {
      removed.add(ticket);
    }
  }

  void flush() {
    tx.unlink(List.copyOf(removed));
    tx.link(List.copyOf(added));
  }
}

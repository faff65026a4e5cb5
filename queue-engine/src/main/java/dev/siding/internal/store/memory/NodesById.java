package dev.siding.internal.store.memory;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.siding.internal.store.memory.MemoryPartition.Node;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Nodes by id. Ids are made in sequence, so neighbours share a small array instead of each having a
 * map entry.
 */
final class NodesById {
  private static final int SHIFT = 5;
  private static final int SIZE = 1 << SHIFT;

  private static final class Page {
    final long number;
    final @Nullable Node[] nodes = new Node[SIZE];
    int used;

    Page(long number) {
      this.number = number;
    }
  }

  private final Map<Long, Page> pages = new HashMap<>();

  /** The pages last used, which saves boxing a key and hashing it. */
  private final @Nullable Page[] recent = new Page[256];

  private @Nullable Page page(long id) {
    int slot = (int) (id >> SHIFT) & (recent.length - 1);
    Page page = recent[slot];
    if (page == null || page.number != id >> SHIFT || page.used == 0) {
      page = pages.get(id >> SHIFT);
      recent[slot] = page;
    }
    return page;
  }

  @Nullable Node get(long id) {
    Page page = page(id);
    return page == null ? null : page.nodes[index(id)];
  }

  void add(long id, Node node) {
    Page known = page(id);
    Page page = known != null ? known : pages.computeIfAbsent(id >> SHIFT, Page::new);
    checkState(page.nodes[index(id)] == null, "Job %s is stored already.", id);
    page.nodes[index(id)] = node;
    page.used++;
  }

  void remove(long id) {
    Page page = requireNonNull(page(id));
    page.nodes[index(id)] = null;
    if (--page.used == 0) {
      pages.remove(page.number);
    }
  }

  private static int index(long id) {
    return (int) id & (SIZE - 1);
  }
}

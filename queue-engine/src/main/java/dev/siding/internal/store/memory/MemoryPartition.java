package dev.siding.internal.store.memory;

import static java.util.Objects.requireNonNull;

import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Micros;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One partition: a linked list in the order of its rows' cursors. A tree finds the last node of
 * each rank and millisecond, and rows nearly always belong right after it, so most changes take
 * constant time.
 */
final class MemoryPartition {
  /** A job's node, which moves between partitions. */
  static final class Node {
    JobRow row;
    @Nullable MemoryPartition partition;
    @Nullable Node previous;
    @Nullable Node next;
    private @Nullable Slot slot;

    Node(JobRow row) {
      this.row = row;
    }
  }

  private static final class Slot implements Comparable<Slot> {
    final int rank;
    final long millisecond;
    @Nullable Node last;

    Slot(int rank, long at) {
      this.rank = rank;
      this.millisecond = at == Long.MAX_VALUE || at == Long.MIN_VALUE ? at : Micros.roundUp(at);
    }

    boolean holds(JobRow row) {
      return rank == row.rank() && millisecond == Micros.roundUp(row.at());
    }

    @Override
    public int compareTo(Slot other) {
      return rank != other.rank
          ? Integer.compare(rank, other.rank)
          : Long.compare(millisecond, other.millisecond);
    }
  }

  private final TreeSet<Slot> slots = new TreeSet<>();
  @Nullable Node head;
  private @Nullable Node tail;
  private @Nullable Node lastAdded;
  int size;

  void add(Node node) {
    JobRow row = node.row;
    Node before = tail;
    Slot slot = before == null ? null : before.slot;
    if (before == null
        || slot == null
        || !slot.holds(row)
        || comesAfter(before.row, row.at(), row.id())) {
      Slot wanted = new Slot(row.rank(), row.at());
      Slot floor = floor(wanted);
      Node recent = lastAdded;
      before =
          recent != null
                  && recent.slot == floor
                  && floor != null
                  && floor.holds(row)
                  && comesAfter(requireNonNull(floor.last).row, row.at(), row.id())
                  && !comesAfter(recent.row, row.at(), row.id())
              ? lastBeforeFrom(recent, row)
              : lastBefore(floor, wanted, row.at(), row.id());
      slot = floor != null && floor.compareTo(wanted) == 0 ? floor : wanted;
      if (slot == wanted) {
        slots.add(slot);
      }
    }
    if (slot.last == null || slot.last == before) {
      slot.last = node;
    }
    node.slot = slot;
    node.partition = this;
    lastAdded = node;
    Node after = before == null ? head : before.next;
    join(before, node);
    join(node, after);
    size++;
  }

  void remove(Node node) {
    Slot slot = requireNonNull(node.slot);
    if (slot.last == node) {
      if (node.previous != null && node.previous.slot == slot) {
        slot.last = node.previous;
      } else {
        slots.remove(slot);
      }
    }
    join(node.previous, node.next);
    lastAdded = lastAdded == node ? null : lastAdded;
    node.previous = null;
    node.next = null;
    size--;
  }

  private void join(@Nullable Node left, @Nullable Node right) {
    if (left == null) {
      head = right;
    } else {
      left.next = right;
    }
    if (right == null) {
      tail = left;
    } else {
      right.previous = left;
    }
  }

  private @Nullable Slot floor(Slot wanted) {
    Slot last = tail == null ? null : tail.slot;
    return last == null || last.compareTo(wanted) <= 0 ? last : slots.floor(wanted);
  }

  private static @Nullable Node lastBefore(@Nullable Slot floor, Slot wanted, long at, long id) {
    if (floor == null) {
      return null;
    }
    Node node = floor.last;
    if (floor.compareTo(wanted) == 0) {
      while (node != null && node.slot == floor && comesAfter(node.row, at, id)) {
        node = node.previous;
      }
    }
    return node;
  }

  /**
   * Rows that arrive out of order mostly come in rising runs, so the search goes on from the last.
   */
  private static Node lastBeforeFrom(Node start, JobRow row) {
    Node node = start;
    while (node.next != null && !comesAfter(node.next.row, row.at(), row.id())) {
      node = node.next;
    }
    return node;
  }

  private static boolean comesAfter(JobRow row, long at, long id) {
    return row.at() > at || (row.at() == at && row.id() >= id);
  }

  private @Nullable Node previousTo(Cursor cursor) {
    Slot wanted = new Slot(cursor.rank(), cursor.at());
    return lastBefore(floor(wanted), wanted, cursor.at(), cursor.id());
  }

  @Nullable Node firstAfter(Cursor cursor) {
    Node before = previousTo(cursor);
    Node node = before == null ? head : before.next;
    return node != null && node.row.cursor().equals(cursor) ? node.next : node;
  }

  List<JobRow> page(Cursor from, boolean backwards, int limit) {
    Node node = backwards ? previousTo(from) : firstAfter(from);
    List<JobRow> rows = new ArrayList<>();
    for (; node != null && rows.size() < limit; node = backwards ? node.previous : node.next) {
      rows.add(node.row);
    }
    return rows;
  }
}

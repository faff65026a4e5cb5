package dev.siding.internal.admin;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.primitives.ImmutableLongArray;
import com.google.common.primitives.Longs;
import dev.siding.JobState;
import dev.siding.admin.JobFilter;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.StoreReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The jobs that matched a filter when a bulk change began, and none that came to match since. */
final class Selection {
  private static final int PIECE = 1000;

  /** For a piece with a payload that a list may have cut short, and so may be of any size. */
  private static final int SMALL_PIECE = 20;

  private record Child(long pushed, long id) {}

  private final ImmutableLongArray.Builder others = ImmutableLongArray.builder();
  private final List<Child> children = new ArrayList<>();
  private final Set<Long> large = new HashSet<>();

  Selection(JobSearch search, JobFilter filter) {
    long start = search.reader().now();
    search.scan(
        filter, rows -> rows.stream().filter(row -> isUnmovedSince(row, start)).forEach(this::add));
    children.sort(Comparator.comparingLong(Child::pushed).thenComparingLong(Child::id));
  }

  private static boolean isUnmovedSince(JobRow row, long time) {
    // A job that goes to the back of its queue is put a few microseconds ahead of the clock.
    long entered = row.state() == JobState.READY ? row.at() - 1000 : row.isWaiting() ? 0 : row.at();
    return Longs.max(row.pushed(), row.started(), entered, row.notes().number(Notes.MOVED)) <= time;
  }

  private void add(JobRow row) {
    if (row.options().afterIds().isEmpty()) {
      others.add(row.id());
    } else {
      children.add(new Child(row.pushed(), row.id()));
    }
    if (row.spec().payload instanceof String text
        && text.length() >= StoreReader.LISTED_PAYLOAD / 2) {
      large.add(row.id());
    }
  }

  /** For a retry, which a cancelled parent would bar. */
  Iterable<List<Long>> parentsFirst() {
    return pieces(Iterables.concat(others.build().asList(), Lists.transform(children, Child::id)));
  }

  /** For a change that would be passed on to the children, and so take them out of the filter. */
  Iterable<List<Long>> childrenFirst() {
    return pieces(
        Iterables.concat(
            Lists.transform(Lists.reverse(children), Child::id), others.build().asList()));
  }

  private Iterable<List<Long>> pieces(Iterable<Long> ids) {
    return Iterables.concat(
        Iterables.transform(
            Iterables.partition(ids, PIECE),
            piece ->
                Lists.partition(
                    piece, piece.stream().anyMatch(large::contains) ? SMALL_PIECE : PIECE)));
  }
}

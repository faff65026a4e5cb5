package dev.siding.internal.store;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads keys or rows a page at a time. After the last page it starts again from the first. */
public final class Pager<T> {
  private final int size;
  private final Function<Optional<T>, List<T>> pageAfter;
  private Optional<T> last = Optional.empty();

  private Pager(int size, Function<Optional<T>, List<T>> pageAfter) {
    this.size = size;
    this.pageAfter = pageAfter;
  }

  public static Pager<KeyRecord> ofKeys(StoreReader reader, String prefix, int size) {
    return ofKeys(reader, prefix, "", size);
  }

  public static Pager<KeyRecord> ofKeys(StoreReader reader, String prefix, String after, int size) {
    return new Pager<>(
        size, last -> reader.keys(prefix, last.map(KeyRecord::name).orElse(after), size));
  }

  public static Pager<JobRow> ofRows(StoreReader reader, QueuePartition partition, int size) {
    return new Pager<>(
        size,
        last -> reader.page(partition, last.map(JobRow::cursor).orElse(Cursor.FIRST), false, size));
  }

  public List<T> next() {
    List<T> page = pageAfter.apply(last);
    last = page.size() < size ? Optional.empty() : Optional.of(page.get(size - 1));
    return page;
  }

  /** A short page is the last, or a pass would follow a busy queue for ever. */
  public boolean hasMore() {
    return last.isPresent();
  }

  /** Hands over each page that is left, unless it is empty. */
  public void forEachPage(Consumer<List<T>> action) {
    do {
      List<T> page = next();
      if (!page.isEmpty()) {
        action.accept(page);
      }
    } while (hasMore());
  }
}

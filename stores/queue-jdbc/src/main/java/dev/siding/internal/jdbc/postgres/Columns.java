package dev.siding.internal.jdbc.postgres;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Turns a list into one array for each column, which {@code unnest} turns back into rows. */
final class Columns {
  /** Gives a column's value for one item. */
  interface Cell<T> {
    @Nullable String of(T item);
  }

  private Columns() {}

  static <T> long[] longs(List<T> items, ToLongFunction<T> value) {
    long[] column = new long[items.size()];
    Arrays.setAll(column, i -> value.applyAsLong(items.get(i)));
    return column;
  }

  static <T> int[] ints(List<T> items, ToIntFunction<T> value) {
    int[] column = new int[items.size()];
    Arrays.setAll(column, i -> value.applyAsInt(items.get(i)));
    return column;
  }

  static <T> @Nullable String[] texts(List<T> items, Cell<T> value) {
    @Nullable String[] column = new String[items.size()];
    for (int i = 0; i < column.length; i++) {
      column[i] = value.of(items.get(i));
    }
    return column;
  }
}

package dev.siding.internal.jdbc;

import com.google.common.collect.ObjectArrays;
import com.google.common.primitives.Ints;
import dev.siding.internal.json.RowText;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.StateCodes;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Rows to columns, and back. */
final class Rows {

  private static final int MOST_ROWS = 5000;
  private static final int MOST_CHARACTERS = 4 << 20;

  static final Session.Reader<KeyRecord> KEY = row -> key(row, 1);

  static final Session.Reader<ListEntry> LINK =
      row -> new ListEntry(row.getString(1), row.getLong(2), row.getLong(3));

  static final Session.Reader<JobRecord> RECORD =
      row ->
          new JobRecord(
              row.getLong(1),
              JobRecord.Kind.valueOf(row.getString(2)),
              row.getString(3),
              RowText.readObject(row.getString(4)));

  private Rows() {}

  static KeyRecord key(ResultSet row, int first) throws SQLException {
    return new KeyRecord(
        row.getString(first),
        row.getLong(first + 1),
        row.getLong(first + 2),
        row.getString(first + 3));
  }

  /** For one result. */
  static Session.Reader<JobRow> reader() {
    return reader(true);
  }

  /** Without the payload, its size stands in its place. */
  static Session.Reader<JobRow> reader(boolean withPayload) {
    RowText text = new RowText();
    return row -> {
      long id = row.getLong(1);
      JobSpec spec =
          text.read(
              row.getString(12),
              withPayload ? row.getString(13) : "",
              row.getString(14),
              row.getInt(15),
              row.getString(16));
      spec.unreadBytes = withPayload ? 0 : row.getInt(13);
      return new JobRow(
          id,
          spec,
          StateCodes.state(row.getInt(2)),
          row.getLong(3),
          row.getLong(4),
          row.getLong(5),
          row.getLong(6),
          row.getInt(7),
          row.getLong(8),
          row.getInt(9),
          row.getInt(10),
          RowText.readNotes(id, row.getString(11)));
    };
  }

  /** Cuts rows into pieces of a size that one statement should carry. */
  static List<List<JobRow>> pieces(List<JobRow> rows) {
    List<List<JobRow>> pieces = new ArrayList<>();
    int start = 0;
    long characters = 0;
    for (int i = 0; i < rows.size(); i++) {
      characters += ((String) rows.get(i).spec().payload).length();
      if (i + 1 - start == MOST_ROWS || characters > MOST_CHARACTERS || i + 1 == rows.size()) {
        pieces.add(rows.subList(start, i + 1));
        start = i + 1;
        characters = 0;
      }
    }
    return pieces;
  }

  /** The parameters of "insert". */
  static Object[] toInsert(List<JobRow> rows) {
    RowText text = new RowText();
    return new Object[] {
      longs(rows, JobRow::id),
      ints(rows, row -> StateCodes.of(row.state())),
      ints(rows, JobRow::rank),
      longs(rows, JobRow::at),
      longs(rows, JobRow::pushed),
      longs(rows, JobRow::due),
      ints(rows, row -> row.options().priority()),
      texts(rows, JobRow::queue),
      texts(rows, row -> row.spec().type),
      texts(rows, row -> (String) row.spec().payload),
      texts(rows, row -> text.write(row.options())),
      texts(rows, row -> RowText.write(row.notes()))
    };
  }

  /** The parameters of "apply". */
  static Object[] toApply(List<JobRow> rows) {
    return new Object[] {
      ints(rows, row -> StateCodes.of(row.state())),
      ints(rows, JobRow::rank),
      longs(rows, JobRow::at),
      longs(rows, JobRow::due),
      ints(rows, JobRow::attempts),
      texts(rows, row -> RowText.write(row.notes())),
      longs(rows, JobRow::id),
      ints(rows, row -> row.version() - 1),
      longs(rows, JobRow::worker)
    };
  }

  static Object[] ofKeys(List<KeyRecord> keys) {
    return new Object[] {
      texts(keys, KeyRecord::name),
      longs(keys, KeyRecord::counter),
      longs(keys, KeyRecord::time),
      texts(keys, KeyRecord::text)
    };
  }

  static Object[] ofRecords(List<JobRecord> records) {
    return new Object[] {
      longs(records, JobRecord::job),
      texts(records, record -> record.kind().name()),
      texts(records, JobRecord::name),
      texts(records, record -> RowText.object(record.fields()))
    };
  }

  static Object[] ofLinks(List<ListEntry> links) {
    return new Object[] {
      texts(links, ListEntry::name), longs(links, ListEntry::order), longs(links, ListEntry::id)
    };
  }

  /** The parameters of "links". */
  static Object[] toReadLinks(Map<ListEntry, Integer> after) {
    return ObjectArrays.concat(
        ofLinks(List.copyOf(after.keySet())), (Object) Ints.toArray(after.values()));
  }

  /** Gives a column's value for one item. */
  private interface Cell<T> {
    @Nullable String of(T item);
  }

  static <T> long[] longs(List<T> items, ToLongFunction<T> value) {
    long[] column = new long[items.size()];
    Arrays.setAll(column, i -> value.applyAsLong(items.get(i)));
    return column;
  }

  private static <T> int[] ints(List<T> items, ToIntFunction<T> value) {
    int[] column = new int[items.size()];
    Arrays.setAll(column, i -> value.applyAsInt(items.get(i)));
    return column;
  }

  private static <T> @Nullable String[] texts(List<T> items, Cell<T> value) {
    @Nullable String[] column = new String[items.size()];
    for (int i = 0; i < column.length; i++) {
      column[i] = value.of(items.get(i));
    }
    return column;
  }
}

package dev.siding.internal.jdbc;

import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.json.RowText;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.StateCodes;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * Makes the store's records of result rows, whose columns come in the order of the standard
 * queries.
 */
public final class RowMappers {
  public static final Session.RowMapper<KeyRecord> KEY = row -> key(row, 1);

  public static final Session.RowMapper<ListEntry> ENTRY =
      row -> new ListEntry(row.getString(1), row.getLong(2), row.getLong(3));

  static final Session.RowMapper<JobRecord> RECORD =
      row ->
          new JobRecord(
              row.getLong(1),
              JobRecord.Kind.valueOf(row.getString(2)),
              row.getString(3),
              RowText.readObject(row.getString(4)));

  private RowMappers() {}

  static KeyRecord key(ResultSet row, int first) throws SQLException {
    return new KeyRecord(
        row.getString(first),
        row.getLong(first + 1),
        row.getLong(first + 2),
        row.getString(first + 3));
  }

  /** For one result. */
  public static Session.RowMapper<JobRow> job() {
    return job(true);
  }

  /** For one result, which has the size of each payload instead of its text. */
  public static Session.RowMapper<JobRow> jobWithoutPayload() {
    return job(false);
  }

  private static Session.RowMapper<JobRow> job(boolean withPayload) {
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
}

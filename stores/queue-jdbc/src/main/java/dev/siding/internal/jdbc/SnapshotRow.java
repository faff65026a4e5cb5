package dev.siding.internal.jdbc;

import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.StateCodes;
import dev.siding.internal.store.StoreReader;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * A row of {@link JobQueries#snapshotQuery}, which answers three questions in one round trip.
 *
 * <ul>
 *   <li>{@code (state, queue, 0, at, '')} for the first job of each partition;
 *   <li>{@code (-1, name, counter, stamp, detail)} for each key;
 *   <li>{@code (-2, '', 0, now, '')}, if that saves asking for the time.
 * </ul>
 */
record SnapshotRow(int kind, KeyRecord values) {
  private static final int KEY = -1;
  private static final int TIME = -2;

  static SnapshotRow of(ResultSet row) throws SQLException {
    return new SnapshotRow(row.getInt(1), RowMappers.key(row, 2));
  }

  static StoreReader.Snapshot collect(List<SnapshotRow> rows) {
    List<StoreReader.Head> heads = new ArrayList<>();
    List<KeyRecord> keys = new ArrayList<>();
    long now = 0;
    for (SnapshotRow row : rows) {
      switch (row.kind) {
        case KEY -> keys.add(row.values);
        case TIME -> now = row.values.time();
        default -> {
          var partition = new QueuePartition(StateCodes.state(row.kind), row.values.name());
          heads.add(new StoreReader.Head(partition, row.values.time()));
        }
      }
    }
    return new StoreReader.Snapshot(now, heads, keys);
  }
}

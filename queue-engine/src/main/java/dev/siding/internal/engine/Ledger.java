package dev.siding.internal.engine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobState;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The changes that one transaction makes to jobs. Every change of state passes through here. */
final class Ledger {
  final Transaction tx;
  final long now;
  private final Engine engine;
  private final Endings endings;
  private @Nullable List<Long> ended;

  Ledger(Transaction tx, Engine engine) {
    this.tx = tx;
    this.now = tx.now();
    this.engine = engine;
    this.endings = engine.endings;
  }

  void insert(List<Row> rows) {
    tx.insert(rows);
    written(rows);
  }

  /** Returns the ids of the rows that had moved on since they were read. */
  @CanIgnoreReturnValue
  List<Long> apply(List<Row> rows) {
    if (rows.isEmpty()) {
      return List.of();
    }
    List<Long> stale = tx.apply(rows);
    written(rows);
    return stale;
  }

  void delete(List<Row> rows) {
    tx.delete(rows);
    if (engine.store instanceof SharedStore) {
      Tombstones.leave(this, rows);
    }
  }

  Optional<Row> lock(long id) {
    return tx.lock(List.of(id)).stream().findFirst();
  }

  private void written(List<Row> rows) {
    for (Row row : rows) {
      if (row.state() == JobState.READY) {
        tx.announce(row.queue(), Store.NOW);
      } else if (row.state() == JobState.SCHEDULED) {
        tx.announce(row.queue(), row.at());
      } else if (row.state().hasEnded() && endings.isAnyAwaited()) {
        if (ended == null) {
          ended = new ArrayList<>();
        }
        ended.add(row.id());
      }
    }
  }

  void committed() {
    if (ended != null) {
      ended.forEach(endings::wake);
    }
  }
}

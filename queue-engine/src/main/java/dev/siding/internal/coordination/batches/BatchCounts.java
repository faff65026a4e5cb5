package dev.siding.internal.coordination.batches;

import dev.siding.Batch;
import dev.siding.JobState;
import dev.siding.internal.lifecycle.Coordinator;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.KeyText;
import java.util.List;

/** A batch's key: its members counted, and the ids of callbacks that still wait (0 for none). */
public final class BatchCounts {
  public static final String PREFIX = Coordinator.KEY_PREFIX + "batch/";

  public final long id;
  public final long pushed;
  public long total;
  long succeeded;
  long dead;
  long cancelled;
  public long onSuccess;
  public long onEnd;

  /** Every member has ended once, so no more may join. */
  public boolean closed;

  public BatchCounts(long id, long pushed) {
    this.id = id;
    this.pushed = pushed;
  }

  public static BatchCounts of(KeyRecord key) {
    long[] numbers = KeyText.of(key).numbers(0);
    BatchCounts batch =
        new BatchCounts(Long.parseLong(key.name().substring(PREFIX.length())), key.time());
    batch.total = key.counter();
    batch.succeeded = numbers[0];
    batch.dead = numbers[1];
    batch.cancelled = numbers[2];
    batch.onSuccess = numbers[3];
    batch.onEnd = numbers[4];
    batch.closed = numbers[5] == 1;
    return batch;
  }

  KeyRecord toKey() {
    return new KeyRecord(
        PREFIX + id,
        total,
        pushed,
        KeyText.format(List.of(succeeded, dead, cancelled, onSuccess, onEnd, closed ? 1 : 0)));
  }

  void count(JobState end, int change) {
    switch (end) {
      case SUCCEEDED -> succeeded += change;
      case DEAD -> dead += change;
      default -> cancelled += change;
    }
  }

  public Batch.Progress progress() {
    return new Batch.Progress(total, succeeded, dead, cancelled);
  }
}

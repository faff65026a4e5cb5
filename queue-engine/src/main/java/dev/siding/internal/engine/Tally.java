package dev.siding.internal.engine;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import dev.siding.Batch;
import dev.siding.JobState;
import dev.siding.internal.store.Key;

/** A batch's key: its members counted, and the ids of callbacks that still wait (0 for none). */
final class Tally {
  static final String PREFIX = Upkeep.PREFIX + "batch/";

  final long id;
  final long pushed;
  long total;
  long succeeded;
  long dead;
  long cancelled;
  long onSuccess;
  long onEnd;

  /** Every member has ended once, so no more may join. */
  boolean closed;

  Tally(long id, long pushed) {
    this.id = id;
    this.pushed = pushed;
  }

  static Tally of(Key key) {
    long[] numbers =
        Splitter.on(' ').splitToStream(key.text()).mapToLong(Long::parseLong).toArray();
    Tally tally = new Tally(Long.parseLong(key.name().substring(PREFIX.length())), key.time());
    tally.total = key.counter();
    tally.succeeded = numbers[0];
    tally.dead = numbers[1];
    tally.cancelled = numbers[2];
    tally.onSuccess = numbers[3];
    tally.onEnd = numbers[4];
    tally.closed = numbers[5] == 1;
    return tally;
  }

  Key toKey() {
    return new Key(
        PREFIX + id,
        total,
        pushed,
        Longs.join(" ", succeeded, dead, cancelled, onSuccess, onEnd, closed ? 1 : 0));
  }

  void count(JobState end, int change) {
    switch (end) {
      case SUCCEEDED -> succeeded += change;
      case DEAD -> dead += change;
      default -> cancelled += change;
    }
  }

  Batch.Progress progress() {
    return new Batch.Progress(total, succeeded, dead, cancelled);
  }
}

package dev.siding.internal.engine;

import dev.siding.Batch;
import dev.siding.QueueException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A batch as its pusher and its members see it. */
final class BatchHandle implements Batch {
  private final Engine engine;
  private final String id;
  private volatile @Nullable Progress lastSeen;

  BatchHandle(Engine engine, String id) {
    this.engine = engine;
    this.id = id;
  }

  @Override
  public String id() {
    return id;
  }

  Optional<Progress> read() {
    Optional<Progress> progress =
        engine.store.catalog().findKeys(List.of(Tally.PREFIX + id)).stream()
            .findFirst()
            .map(key -> Tally.of(key).progress());
    progress.ifPresent(seen -> lastSeen = seen);
    return progress;
  }

  @Override
  public Progress progress() {
    return read()
        .or(() -> Optional.ofNullable(lastSeen).filter(seen -> seen.pending() == 0))
        .orElseThrow(
            () ->
                new QueueException(
                    "Batch "
                        + id
                        + " is not in the store. It ended and was pruned, or the transaction that"
                        + " pushed it has not committed."));
  }

  @Override
  public String toString() {
    return "batch " + id;
  }
}

package dev.siding.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.siding.internal.store.SharedStore;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Makes ids before their jobs are stored. An id's high bits are a block that the store gave to this
 * process alone, and its low 32 bits count. Blocks keep pace with the clock, so a database restored
 * from a backup does not give one out again.
 */
public final class IdBlocks {
  private static final Instant SINCE = Instant.parse("2026-01-01T00:00:00Z");
  private static final long BLOCK_SIZE = 1L << 32;

  private final SharedStore store;
  private final long first;
  private long block;
  private long used;
  private @Nullable CompletableFuture<Long> spare;

  public IdBlocks(SharedStore store) {
    this.store = store;
    this.first = store.reserveBlock(SINCE);
    this.block = first;
  }

  /** Names this process as a worker. */
  public long process() {
    return first;
  }

  public synchronized long next() {
    if (used >= BLOCK_SIZE / 2 && (spare == null || spare.isCompletedExceptionally())) {
      // Early and on another thread, since the pusher may be holding SQLite's write lock.
      spare = CompletableFuture.supplyAsync(() -> store.reserveBlock(SINCE));
    }
    if (used == BLOCK_SIZE - 1) {
      block = requireNonNull(spare).join();
      spare = null;
      used = 0;
    }
    return block * BLOCK_SIZE + ++used;
  }
}

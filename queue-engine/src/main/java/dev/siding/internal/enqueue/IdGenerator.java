package dev.siding.internal.enqueue;

import static java.util.Objects.requireNonNull;

import dev.siding.internal.store.SharedStore;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes ids before their jobs are stored. An id's high bits are a block that the store gave to this
 * process alone, and its low 32 bits count. Blocks keep pace with the clock, so a database restored
 * from a backup seldom gives one out again. It can if they were given out faster than the clock, so
 * each process also starts to count at a random number, and has a random part in its name.
 */
public final class IdGenerator {
  private static final Instant SINCE = Instant.parse("2026-01-01T00:00:00Z");
  private static final long BLOCK_SIZE = 1L << 32;

  private static final long NAMES_IN_A_BLOCK = 1_000_000;

  private final SharedStore store;
  private final Function<Supplier<Long>, CompletableFuture<Long>> background;
  private final long process;
  private long block;
  private long used;
  private @Nullable CompletableFuture<Long> spare;

  /** The next block is reserved through {@code background}. */
  public IdGenerator(
      SharedStore store, Function<Supplier<Long>, CompletableFuture<Long>> background) {
    this.background = background;
    this.store = store;
    ThreadLocalRandom random = ThreadLocalRandom.current();
    block = store.reserveBlock(SINCE);
    used = random.nextLong(BLOCK_SIZE / 4);
    process = block * NAMES_IN_A_BLOCK + random.nextLong(NAMES_IN_A_BLOCK);
  }

  /** Names this process as a worker. */
  public long process() {
    return process;
  }

  public synchronized long next() {
    if (used >= BLOCK_SIZE / 2 && (spare == null || spare.isCompletedExceptionally())) {
      // Early and on another thread, since the pusher may be holding SQLite's write lock.
      spare = background.apply(() -> store.reserveBlock(SINCE));
    }
    if (used == BLOCK_SIZE - 1) {
      block = requireNonNull(spare).join();
      spare = null;
      used = 0;
    }
    return block * BLOCK_SIZE + ++used;
  }
}

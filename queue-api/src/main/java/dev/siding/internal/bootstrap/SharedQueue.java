package dev.siding.internal.bootstrap;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Queue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds the process's one queue. */
public final class SharedQueue {
  private static volatile @Nullable Queue queue;
  private static volatile @Nullable Supplier<Queue> hostSupplier;

  private SharedQueue() {}

  public static Queue get(Supplier<Queue> loader) {
    Queue current = queue;
    if (current != null) {
      return current;
    }
    // Outside the lock, since a host takes its own.
    Supplier<Queue> host = hostSupplier;
    return host != null ? host.get() : load(loader);
  }

  private static synchronized Queue load(Supplier<Queue> loader) {
    Queue current = queue;
    if (current == null) {
      current = loader.get();
      queue = current;
    }
    return current;
  }

  /** Has a host that is still starting make its queue, for whoever asks before it is set. */
  public static synchronized void promise(Supplier<Queue> host) {
    hostSupplier = host;
    queue = null;
  }

  /** Returns the queue that was there, without loading one. */
  @CanIgnoreReturnValue
  public static synchronized @Nullable Queue swap(@Nullable Queue next) {
    Queue previous = queue;
    queue = next;
    hostSupplier = null;
    return previous;
  }
}

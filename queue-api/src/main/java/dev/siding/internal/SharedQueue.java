package dev.siding.internal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Queue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds the process's one queue. */
public final class SharedQueue {
  private static volatile @Nullable Queue queue;

  private SharedQueue() {}

  public static Queue get(Supplier<Queue> loader) {
    Queue current = queue;
    return current != null ? current : load(loader);
  }

  private static synchronized Queue load(Supplier<Queue> loader) {
    Queue current = queue;
    if (current == null) {
      current = loader.get();
      queue = current;
    }
    return current;
  }

  /** Returns the queue that was there, without loading one. */
  @CanIgnoreReturnValue
  public static synchronized @Nullable Queue swap(@Nullable Queue next) {
    Queue previous = queue;
    queue = next;
    return previous;
  }
}

package dev.siding.internal.threaded;

import dev.siding.Queue;
import dev.siding.internal.support.SystemClock;
import dev.siding.spi.BackendContext;
import dev.siding.spi.BackendProvider;

/** {@code siding.backend=threaded}. */
public final class ThreadedBackend implements BackendProvider {
  @Override
  public String name() {
    return "threaded";
  }

  @Override
  public Queue open(BackendContext context) {
    return ThreadedQueue.start(context, SystemClock::now);
  }
}

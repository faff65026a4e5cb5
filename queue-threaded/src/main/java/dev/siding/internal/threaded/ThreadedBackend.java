package dev.siding.internal.threaded;

import dev.siding.Queue;
import dev.siding.internal.Backend;
import dev.siding.internal.Setup;
import java.time.InstantSource;

/** {@code siding.backend=threaded}. */
public final class ThreadedBackend implements Backend {
  @Override
  public String name() {
    return "threaded";
  }

  @Override
  public Queue open(Setup setup) {
    return ThreadedQueue.start(setup, InstantSource.system());
  }
}

package dev.siding.internal.inline;

import dev.siding.Queue;
import dev.siding.inline.TestQueue;
import dev.siding.internal.Backend;
import dev.siding.internal.Setup;

/** {@code siding.backend=test}. */
public final class TestBackend implements Backend {
  @Override
  public String name() {
    return "test";
  }

  @Override
  public Queue open(Setup setup) {
    return new TestQueue(setup);
  }
}

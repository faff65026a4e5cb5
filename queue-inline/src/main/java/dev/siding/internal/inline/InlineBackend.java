package dev.siding.internal.inline;

import dev.siding.Queue;
import dev.siding.inline.InlineQueue;
import dev.siding.internal.Backend;
import dev.siding.internal.Setup;

/** {@code siding.backend=inline}. */
public final class InlineBackend implements Backend {
  @Override
  public String name() {
    return "inline";
  }

  @Override
  public Queue open(Setup setup) {
    return new InlineQueue(setup);
  }
}

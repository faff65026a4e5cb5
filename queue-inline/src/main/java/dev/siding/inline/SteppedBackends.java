package dev.siding.inline;

import dev.siding.Queue;
import dev.siding.spi.BackendContext;
import dev.siding.spi.BackendProvider;

/** ServiceLoader needs public classes. Nested in this one, they stay out of users' sight. */
final class SteppedBackends {
  private SteppedBackends() {}

  /** {@code siding.backend=inline}. */
  public static final class Inline implements BackendProvider {
    @Override
    public String name() {
      return "inline";
    }

    @Override
    public Queue open(BackendContext context) {
      return new InlineQueue(context);
    }
  }

  /** {@code siding.backend=test}. */
  public static final class Test implements BackendProvider {
    @Override
    public String name() {
      return "test";
    }

    @Override
    public Queue open(BackendContext context) {
      return new TestQueue(context);
    }
  }
}

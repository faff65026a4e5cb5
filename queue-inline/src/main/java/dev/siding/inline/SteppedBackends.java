package dev.siding.inline;

import dev.siding.Queue;
import dev.siding.internal.Backend;
import dev.siding.internal.Setup;

/** ServiceLoader needs public classes. Nested in this one, they stay out of users' sight. */
final class SteppedBackends {
  private SteppedBackends() {}

  /** {@code siding.backend=inline}. */
  public static final class Inline implements Backend {
    @Override
    public String name() {
      return "inline";
    }

    @Override
    public Queue open(Setup setup) {
      return new InlineQueue(setup);
    }
  }

  /** {@code siding.backend=test}. */
  public static final class Test implements Backend {
    @Override
    public String name() {
      return "test";
    }

    @Override
    public Queue open(Setup setup) {
      return new TestQueue(setup);
    }
  }
}

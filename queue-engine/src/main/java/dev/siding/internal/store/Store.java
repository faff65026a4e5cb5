package dev.siding.internal.store;

import java.util.function.Function;

/**
 * Where jobs are kept. A store holds rows in ordered lines, and keys; it knows none of the rules
 * that move them. All its times are microseconds since 1970, on its own clock.
 */
public interface Store {
  /** Hears, after a commit, what that commit {@linkplain Transaction#announce announced}. */
  interface Listener {
    /** A queue has a job that is due at this time; {@link #NOW} for one that is ready. */
    void onJobAvailable(String queue, long due);

    /** Something else changed, or news may have been missed. */
    void onChange();
  }

  long NOW = 0;

  /**
   * Reads, decides and applies, as one atomic step. A store may run the work again, so it must
   * change nothing else.
   */
  <T> T write(Function<Transaction, T> work);

  StoreReader reader();

  void listen(Listener listener);

  /** What to add to this store's time to get the wall clock's, for a store that keeps its own. */
  default long wallOffset() {
    return 0;
  }
}

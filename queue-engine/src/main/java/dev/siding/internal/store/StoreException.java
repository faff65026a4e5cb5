package dev.siding.internal.store;

import dev.siding.QueueException;
import org.jspecify.annotations.Nullable;

/** A store's failure, and what it means for the work that met it. */
public final class StoreException extends QueueException {
  private static final long serialVersionUID = 1;

  /** What became of the work. */
  public enum Kind {
    /** Nothing was written, and trying again may succeed. */
    TRANSIENT,
    /** Nothing was written, because another transaction holds something that this work needs. */
    BUSY,
    /** As {@link #BUSY}, for a unique key or a batch, which a caller may hold for a long time. */
    KEY_LOCKED,
    /** The answer was lost: it may have been written. */
    UNKNOWN,
    /** Nothing was written, because a row with one of these ids exists. */
    DUPLICATE,
    /** Nothing was written, and trying again at once is no use. */
    PERMANENT
  }

  public final Kind kind;

  public StoreException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  public static StoreException keyLocked() {
    return new StoreException(
        Kind.KEY_LOCKED,
        "An open transaction has pushed a job with the same unique key, coalescing key or batch,"
            + " and holds that until it ends. If it is the caller's own, push with"
            + " within(connection).",
        null);
  }
}

package dev.siding.internal.store;

import dev.siding.QueueException;
import org.jspecify.annotations.Nullable;

/** A store's failure, and what it means for the work that met it. */
public final class StoreException extends QueueException {
  private static final long serialVersionUID = 1;

  /** What became of the work. */
  public enum Kind {
    /** Nothing was written, and trying again may succeed. */
    PASSING,
    /** Nothing was written, because another transaction holds something that this work needs. */
    BUSY,
    /** The answer was lost: it may have been written. */
    UNKNOWN,
    /** Nothing was written, because a row with one of these ids exists. */
    DUPLICATE,
    /** Nothing was written, and trying again at once is no use. */
    LASTING
  }

  public final Kind kind;

  public StoreException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }
}

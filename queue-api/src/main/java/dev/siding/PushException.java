package dev.siding;

import org.jspecify.annotations.Nullable;

/** A queue did not take a job. */
public final class PushException extends QueueException {
  private static final long serialVersionUID = 1;

  private final long taken;

  public PushException(String message) {
    this(message, 0, null);
  }

  public PushException(String message, long taken, @Nullable Throwable cause) {
    super(message, cause);
    this.taken = taken;
  }

  /** How many jobs of a {@code pushAll}, counted from its first, the queue took and will run. */
  public long taken() {
    return taken;
  }
}

package dev.siding;

import org.jspecify.annotations.Nullable;

/** A queue could not do what was asked. The message says why, and how to mend it. */
public class QueueException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public QueueException(String message) {
    super(message);
  }

  public QueueException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}

package dev.siding;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A queue did not take a job, or cannot tell whether it did. */
public final class PushException extends QueueException {
  private static final long serialVersionUID = 1;

  private final long taken;
  private final @Nullable String unknownId;

  public PushException(String message) {
    this(message, 0, null);
  }

  public PushException(String message, long taken, @Nullable Throwable cause) {
    this(message, taken, null, cause);
  }

  private PushException(
      String message, long taken, @Nullable String unknownId, @Nullable Throwable cause) {
    super(message, cause);
    this.taken = taken;
    this.unknownId = unknownId;
  }

  /** For a push whose answer from the store was lost. */
  public static PushException unknown(String message, String id, Throwable cause) {
    return new PushException(message, 0, id, cause);
  }

  /**
   * How many jobs of a {@code pushAll}, counted from its first, the queue took and will run. It is
   * 0 where that is all or nothing, as in a store, a batch or {@link Queue#pushAtomically}.
   */
  public long taken() {
    return taken;
  }

  /**
   * Present if the store may have taken the push after all: the id of its job, or of the first job
   * of a {@code pushAll}. Once the store answers, {@link Queue#find} tells.
   */
  public Optional<String> unknownId() {
    return Optional.ofNullable(unknownId);
  }
}

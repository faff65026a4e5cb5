package dev.siding;

/** Many jobs that are counted together, and followed by a job once all have ended. */
public interface Batch {
  /** Identifies the batch to {@link JobOptions#batch(String)} and {@link Queue#findBatch}. */
  String id();

  /** How far its jobs have come. */
  Progress progress();

  /** What {@link Queue#pushBatch} fills. Each job pushed to it is a member. */
  interface Contents extends Queue {
    /**
     * Runs this job once, when every member has succeeded. While one is dead it waits for that one
     * to be retried; if one is cancelled or deleted, so is it.
     */
    void onSuccess(Job callback);

    /** Runs this job once, when every member has ended, however it did. */
    void onEnd(Job callback);
  }

  /**
   * A batch's members, counted.
   *
   * @param total all of them
   * @param succeeded those that have succeeded
   * @param dead those that are dead
   * @param cancelled those that were cancelled, or deleted before they succeeded
   */
  record Progress(long total, long succeeded, long dead, long cancelled) {
    /** Those that have not ended. */
    public long pending() {
      return total - succeeded - dead - cancelled;
    }
  }
}

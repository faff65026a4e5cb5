package dev.siding;

import dev.siding.internal.CurrentJob;
import java.util.Optional;

/** What a running job can ask about itself and its queue. */
public interface JobContext {
  /**
   * The context of the job that this thread is running.
   *
   * @throws IllegalStateException if it is running none
   */
  static JobContext current() {
    JobContext context = CurrentJob.slot().context;
    if (context == null) {
      throw new IllegalStateException(
          "No job is running on this thread. Push the job to a queue instead of calling run(); in a"
              + " test, use new InlineQueue().");
    }
    return context;
  }

  /** The job's id, the same on every attempt. */
  String id();

  /** Which attempt this is, starting at 1. */
  int attempt();

  /** A value that was stored with the job when it was pushed. */
  Optional<String> meta(String key);

  /**
   * The service that was given to the queue under this type. All workers share it.
   *
   * @throws IllegalStateException if there is none
   */
  <T> T service(Class<T> type);

  /** The queue that runs this job, for pushing more. */
  Queue queue();
}

package dev.siding.internal.enqueue;

import java.util.List;
import java.util.function.Consumer;

/** A backend's part in a push: its ids, its capacity, and when the jobs are written. */
public interface PushTarget {
  /** The id for one more job. It may wait for capacity, or refuse. */
  long nextId();

  /** Takes one push, all or none: writes it now, or leaves it with the host's transaction. */
  void accept(List<NewJob> jobs);

  /** Has {@code writer} store the jobs now, between whatever the backend does around a write. */
  default void write(List<NewJob> jobs, Consumer<List<NewJob>> writer) {
    writer.accept(jobs);
  }

  /** Undoes {@link #nextId} for so many jobs, which will not be written. */
  default void discard(int jobs) {}
}

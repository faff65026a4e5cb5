package dev.siding.spring;

import dev.siding.Queues;

/** A bean that has the last word on how the queue is made, to add schedules for example. */
@FunctionalInterface
public interface QueueCustomizer {
  /** Called once, before the queue is built. */
  void customize(Queues.Builder queue);
}

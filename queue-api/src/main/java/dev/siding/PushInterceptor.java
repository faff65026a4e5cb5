package dev.siding;

import java.util.function.Consumer;

/** Wraps every push, on the pusher's thread. */
@FunctionalInterface
public interface PushInterceptor {
  /** Calls {@code next} once, with these options or changed ones, or throws to refuse the job. */
  void aroundPush(Job job, JobOptions options, Consumer<JobOptions> next);
}

package dev.siding.test;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.reflect.TypeToken;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.RunInterceptor;
import dev.siding.inline.TestQueue;
import dev.siding.internal.bootstrap.BackendResolver;
import dev.siding.spi.BackendContext;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs one job on a queue of its own, and none of those that it pushes. */
final class SoloRun implements RunInterceptor {
  private final TestQueue queue =
      (TestQueue) BackendResolver.named("test").open(BackendContext.plain(null).aroundRun(this));
  private final AtomicBoolean begun = new AtomicBoolean();

  private SoloRun() {}

  static TestQueue of(Job job, Object[] services) {
    TestQueue queue = new SoloRun().queue;
    offer(queue, services);
    JobHandle handle = queue.push(job, JobOptions.defaults());
    // Makes it due, if its own options delay it.
    queue.admin().retry(handle.id());
    queue.drain();
    queue.admin().queues().forEach(named -> queue.admin().resume(named.name()));
    return queue;
  }

  /** Ends the drain after the first job, by pausing every named queue. */
  @Override
  public void aroundRun(Job job, Job next) throws Exception {
    boolean first = !begun.getAndSet(true);
    next.run();
    if (first) {
      queue.admin().queues().forEach(named -> queue.admin().pause(named.name()));
    }
  }

  private static void offer(TestQueue queue, Object[] services) {
    Multiset<Class<?>> all = HashMultiset.create();
    for (Object service : services) {
      all.addAll(typesOf(requireNonNull(service, "A service must not be null.")));
    }
    for (Object service : services) {
      checkArgument(
          all.count(service.getClass()) == 1,
          "Two services are of type %s, so a job could not tell them apart.",
          service.getClass().getName());
      for (Class<?> type : typesOf(service)) {
        if (all.count(type) == 1 && type != Object.class) {
          offerAs(queue, type, service);
        }
      }
    }
  }

  private static <T> void offerAs(TestQueue queue, Class<T> type, Object service) {
    queue.service(type, type.cast(service));
  }

  private static Set<Class<?>> typesOf(Object service) {
    return Set.copyOf(TypeToken.of(service.getClass()).getTypes().rawTypes());
  }
}

package dev.siding.internal.engine;

import com.google.common.collect.Sets;
import dev.siding.internal.QueueNames;
import dev.siding.internal.Setting;
import dev.siding.internal.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How a process divides its workers: one shared crew, and one for each queue that has its own. */
public final class Crews {
  /** Stands for a queue that this process does not serve. */
  public static final int NONE = -1;

  public static final int SHARED = 0;

  /** One worker that serves everything, as a test's own thread does. */
  public static final Crews SINGLE = new Crews(1, QueueNames.ALL, Map.of());

  private final List<Integer> sizes = new ArrayList<>();
  private final QueueNames served;
  private final Map<String, Integer> ownCrews = new HashMap<>();

  private Crews(int shared, QueueNames served, Map<String, Integer> own) {
    this.served = served;
    sizes.add(shared);
    own.forEach(
        (queue, size) -> {
          ownCrews.put(queue, sizes.size());
          sizes.add(size);
        });
  }

  public static Crews of(Settings settings) {
    QueueNames served = settings.find(Setting.QUEUES).orElse(QueueNames.ALL);
    Map<String, Integer> own = settings.workersByQueue();
    for (String queue : own.keySet()) {
      if (served.except() && !served.includes(queue)) {
        throw settings.invalid(
            Setting.QUEUES,
            "leaves out "
                + queue
                + ", which "
                + Setting.workersOf(queue).key()
                + " gives workers. Keep one of the two");
      }
    }
    return new Crews(
        settings.find(Setting.WORKERS).orElseGet(Setting::defaultWorkers), served, own);
  }

  /** The number of workers in each crew. The shared crew's may be 0. */
  public List<Integer> sizes() {
    return sizes;
  }

  public int workers() {
    return sizes.stream().mapToInt(Integer::intValue).sum();
  }

  /** The named queues that some crew serves. */
  QueueNames served() {
    if (sizes.get(SHARED) == 0) {
      return new QueueNames(ownCrews.keySet(), false);
    }
    return served.except()
        ? served
        : new QueueNames(Sets.union(served.names(), ownCrews.keySet()), false);
  }

  /** The crew that runs a named queue's jobs, or {@link #NONE}. */
  public int crewOf(String queue) {
    String folded = ownCrews.isEmpty() && served.names().isEmpty() ? queue : QueueNames.fold(queue);
    return ownCrews.getOrDefault(
        folded, sizes.get(SHARED) > 0 && served.includes(folded) ? SHARED : NONE);
  }
}

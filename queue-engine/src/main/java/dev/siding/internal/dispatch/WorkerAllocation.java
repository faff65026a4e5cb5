package dev.siding.internal.dispatch;

import com.google.common.collect.Sets;
import dev.siding.internal.config.QueueNames;
import dev.siding.internal.config.Setting;
import dev.siding.spi.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How a process divides its workers: one shared group, and one for each queue that has its own. */
public final class WorkerAllocation {
  /** Stands for a queue that this process does not serve. */
  public static final int NONE = -1;

  public static final int SHARED = 0;

  /** One worker that serves everything, as a test's own thread does. */
  public static final WorkerAllocation SINGLE = new WorkerAllocation(1, QueueNames.ALL, Map.of());

  private final List<Integer> sizes = new ArrayList<>();
  private final QueueNames served;
  private final Map<String, Integer> dedicated = new HashMap<>();

  private WorkerAllocation(int shared, QueueNames served, Map<String, Integer> own) {
    this.served = served;
    sizes.add(shared);
    own.forEach(
        (queue, size) -> {
          dedicated.put(queue, sizes.size());
          sizes.add(size);
        });
  }

  public static WorkerAllocation of(Settings settings) {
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
    return new WorkerAllocation(
        settings.find(Setting.WORKERS).orElseGet(Setting::defaultWorkers), served, own);
  }

  /** The number of workers in each group. The shared group's may be 0. */
  public List<Integer> sizes() {
    return sizes;
  }

  public int workers() {
    return sizes.stream().mapToInt(Integer::intValue).sum();
  }

  /** The named queues that some group serves. */
  public QueueNames served() {
    if (sizes.get(SHARED) == 0) {
      return new QueueNames(dedicated.keySet(), false);
    }
    return served.except()
        ? served
        : new QueueNames(Sets.union(served.names(), dedicated.keySet()), false);
  }

  /** The group that runs a named queue's jobs, or {@link #NONE}. */
  public int groupOf(String queue) {
    String folded =
        dedicated.isEmpty() && served.names().isEmpty() ? queue : QueueNames.fold(queue);
    return dedicated.getOrDefault(
        folded, sizes.get(SHARED) > 0 && served.includes(folded) ? SHARED : NONE);
  }
}

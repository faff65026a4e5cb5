package dev.siding.internal.engine;

import com.google.common.base.Splitter;
import dev.siding.internal.QueueNames;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A worker process's lease, as a key: the counter is the lease's length and the time its last
 * renewal. One renewal covers every job that the process holds.
 */
record WorkerKey(
    long id, long leaseMicros, long renewed, String process, int workers, QueueNames serves) {
  static final String PREFIX = "worker/";

  static String name(long id) {
    return PREFIX + id;
  }

  Key toKey() {
    List<String> lines =
        new ArrayList<>(
            List.of(process, Integer.toString(workers), serves.except() ? "except" : "only"));
    lines.addAll(serves.names());
    return new Key(name(id), leaseMicros, renewed, String.join("\n", lines));
  }

  static WorkerKey of(Key key) {
    List<String> lines = Splitter.on('\n').splitToList(key.text());
    return new WorkerKey(
        Long.parseLong(key.name().substring(PREFIX.length())),
        key.counter(),
        key.time(),
        lines.get(0),
        Integer.parseInt(lines.get(1)),
        new QueueNames(Set.copyOf(lines.subList(3, lines.size())), lines.get(2).equals("except")));
  }

  /** The workers whose leases have not run out. */
  static List<WorkerKey> living(Catalog catalog) {
    Catalog.Survey survey = catalog.survey(Set.of(), PREFIX);
    return survey.keys().stream()
        .map(WorkerKey::of)
        .filter(worker -> survey.now() - worker.renewed <= worker.leaseMicros)
        .toList();
  }

  boolean serves(String queue) {
    return serves.includes(QueueNames.fold(queue));
  }
}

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
 *
 * @param closing whether the process had begun to shut down
 */
record WorkerKey(
    long id,
    long leaseMicros,
    long renewed,
    String process,
    int workers,
    QueueNames serves,
    boolean closing) {
  static final String PREFIX = "worker/";

  /** These go before the process's name, where readers of format 1 take them for part of it. */
  private static final String FORMAT = "v2 ";

  private static final String CLOSING = "closing ";

  WorkerKey(
      long id, long leaseMicros, long renewed, String process, int workers, QueueNames serves) {
    this(id, leaseMicros, renewed, process, workers, serves, false);
  }

  /** Stands for the lease of a worker that holds jobs and has none. */
  static WorkerKey missing(long id, long leaseMicros) {
    return new WorkerKey(id, leaseMicros, 0, "", 0, QueueNames.ALL);
  }

  boolean isMissing() {
    return renewed == 0;
  }

  boolean hasExpired(long now) {
    return now - renewed > leaseMicros;
  }

  static String name(long id) {
    return PREFIX + id;
  }

  Key toKey() {
    String first = FORMAT + (closing ? CLOSING : "") + process;
    List<String> lines =
        new ArrayList<>(
            List.of(first, Integer.toString(workers), serves.except() ? "except" : "only"));
    lines.addAll(serves.names());
    return new Key(name(id), leaseMicros, renewed, String.join("\n", lines));
  }

  static WorkerKey of(Key key) {
    List<String> lines = Splitter.on('\n').splitToList(key.text());
    String process = without(FORMAT, lines.get(0));
    return new WorkerKey(
        Long.parseLong(key.name().substring(PREFIX.length())),
        key.counter(),
        key.time(),
        without(CLOSING, process),
        Integer.parseInt(lines.get(1)),
        new QueueNames(Set.copyOf(lines.subList(3, lines.size())), lines.get(2).equals("except")),
        process.startsWith(CLOSING));
  }

  static boolean isFormat1(Key key) {
    return !key.text().startsWith(FORMAT);
  }

  private static String without(String prefix, String text) {
    return text.startsWith(prefix) ? text.substring(prefix.length()) : text;
  }

  /** The workers whose leases have not run out. */
  static List<WorkerKey> living(Catalog catalog) {
    Catalog.Survey survey = catalog.survey(Set.of(), PREFIX);
    return survey.keys().stream()
        .map(WorkerKey::of)
        .filter(worker -> !worker.hasExpired(survey.now()))
        .toList();
  }

  boolean serves(String queue) {
    return serves.includes(QueueNames.fold(queue));
  }
}

package dev.siding.internal.lifecycle;

import dev.siding.internal.config.QueueNames;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.KeyText;
import dev.siding.internal.store.StoreReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A worker process's lease, as a key: the counter is the lease's length and the time its last
 * renewal. One renewal covers every job that the process holds.
 *
 * @param closing whether the process had begun to shut down
 */
public record WorkerKey(
    long id,
    long leaseMicros,
    long renewed,
    String process,
    int workers,
    QueueNames serves,
    boolean closing) {
  public static final String PREFIX = "worker/";

  /** These go before the process's name, where readers of format 1 take them for part of it. */
  private static final String FORMAT = "v2 ";

  private static final String CLOSING = "closing ";

  public WorkerKey(
      long id, long leaseMicros, long renewed, String process, int workers, QueueNames serves) {
    this(id, leaseMicros, renewed, process, workers, serves, false);
  }

  /** Stands for the lease of a worker that holds jobs and has none. */
  public static WorkerKey missing(long id, long leaseMicros) {
    return new WorkerKey(id, leaseMicros, 0, "", 0, QueueNames.ALL);
  }

  public boolean isMissing() {
    return renewed == 0;
  }

  public boolean hasExpired(long now) {
    return now - renewed > leaseMicros;
  }

  public static String name(long id) {
    return PREFIX + id;
  }

  public KeyRecord toKey() {
    String first = FORMAT + (closing ? CLOSING : "") + process;
    List<Object> lines =
        new ArrayList<>(List.of(first, workers, serves.except() ? "except" : "only"));
    lines.addAll(serves.names());
    return new KeyRecord(name(id), leaseMicros, renewed, KeyText.format(lines.toArray()));
  }

  public static WorkerKey of(KeyRecord key) {
    List<String> lines = KeyText.of(key).lines();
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

  public static boolean isFormat1(KeyRecord key) {
    return !key.text().startsWith(FORMAT);
  }

  private static String without(String prefix, String text) {
    return text.startsWith(prefix) ? text.substring(prefix.length()) : text;
  }

  /** The workers whose leases have not run out. */
  public static List<WorkerKey> living(StoreReader reader) {
    return living(reader.snapshot(Set.of(), PREFIX));
  }

  public static List<WorkerKey> living(StoreReader.Snapshot snapshot) {
    return snapshot.keys().stream()
        .map(WorkerKey::of)
        .filter(worker -> !worker.hasExpired(snapshot.now()))
        .toList();
  }

  public boolean serves(String queue) {
    return serves.includes(QueueNames.fold(queue));
  }
}

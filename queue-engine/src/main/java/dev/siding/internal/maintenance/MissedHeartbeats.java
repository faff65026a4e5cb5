package dev.siding.internal.maintenance;

import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.WorkerKey;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.KeyText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * For how long workers have been silent while the store could be written. The count is kept in the
 * store, so that processes which each live for less than a lease add up to one that has watched for
 * a whole lease. Each write is true by itself, so the last may win.
 */
final class MissedHeartbeats {
  private static final String KEY = "silences";

  /** Since its renewal, a worker has been silent for so long, as counted up to a time. */
  private record Silence(long worker, long renewed, long micros, long until) {
    static Stream<Silence> allIn(KeyRecord key) {
      KeyText text = KeyText.of(key);
      return IntStream.range(0, text.lines().size())
          .mapToObj(text::numbers)
          .map(line -> new Silence(line[0], line[1], line[2], line[3]));
    }

    List<Long> line() {
      return List.of(worker, renewed, micros, until);
    }
  }

  private final JobRepository repository;
  private boolean mayBeStored = true;

  MissedHeartbeats(JobRepository repository) {
    this.repository = repository;
  }

  /** Adds what this process has watched. Returns the workers that were silent for a whole lease. */
  List<WorkerKey> count(Collection<WorkerKey> absent, Leases.Watched watched) {
    if (absent.isEmpty() && !mayBeStored) {
      return List.of();
    }
    Map<Long, Silence> stored =
        repository.reader().findKeys(List.of(KEY)).stream()
            .flatMap(Silence::allIn)
            .collect(Collectors.toMap(Silence::worker, Function.identity()));
    List<WorkerKey> lost = new ArrayList<>();
    List<List<Long>> lines = new ArrayList<>();
    for (WorkerKey worker : absent) {
      Silence before = stored.get(worker.id());
      if (before == null || before.renewed != worker.renewed()) {
        long start = worker.isMissing() ? watched.now() : worker.renewed();
        before = new Silence(worker.id(), worker.renewed(), 0, start);
      }
      long until = Math.max(before.until, watched.now());
      long micros = before.micros + Math.max(0, until - Math.max(before.until, watched.since()));
      if (micros > worker.leaseMicros()) {
        lost.add(worker);
      }
      lines.add(new Silence(worker.id(), worker.renewed(), micros, until).line());
    }
    mayBeStored = true;
    if (!lines.isEmpty() || !stored.isEmpty()) {
      write(lines, watched.now());
    }
    mayBeStored = !lines.isEmpty();
    return lost;
  }

  private void write(List<List<Long>> lines, long now) {
    repository.run(
        unit -> {
          if (lines.isEmpty()) {
            unit.tx.deleteKeys(List.of(KEY));
          } else {
            unit.tx.putKeys(List.of(new KeyRecord(KEY, 0, now, KeyText.format(lines.toArray()))));
          }
        });
  }
}

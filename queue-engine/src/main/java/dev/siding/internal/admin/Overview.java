package dev.siding.internal.admin;

import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.admin.BatchInfo;
import dev.siding.admin.DeadGroups;
import dev.siding.admin.JobFilter;
import dev.siding.admin.KeyInfo;
import dev.siding.admin.ScheduleInfo;
import dev.siding.admin.WorkerInfo;
import dev.siding.internal.config.QueueNames;
import dev.siding.internal.coordination.batches.BatchCounts;
import dev.siding.internal.coordination.batches.Batches;
import dev.siding.internal.coordination.limits.Limit;
import dev.siding.internal.coordination.limits.Limiter;
import dev.siding.internal.dispatch.WorkerAllocation;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.WorkerKey;
import dev.siding.internal.recurring.ScheduleKey;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The admin's summaries: workers, schedules, batches, busy keys and what dead jobs died of. */
record Overview(JobRepository repository, StoreReader reader) {
  private static final int MOST_LISTED = 100;
  private static final int MOST_KEYS_READ = 1000;
  private static final int MOST_FULL_KEYS = 200;
  private static final int MOST_BUSY_KEYS = 30;
  private static final int DEAD_SAMPLE = 300;
  private static final long OVERDUE_MICROS = 60_000_000;

  Overview(JobRepository repository) {
    this(repository, repository.readerOfAll());
  }

  List<WorkerInfo> workers(Optional<WorkerAllocation> local) {
    StoreReader.Snapshot snapshot = reader.snapshot(Set.of(), WorkerKey.PREFIX);
    Stream<WorkerKey> own =
        local.stream()
            .map(
                allocation ->
                    new WorkerKey(
                        0,
                        1,
                        snapshot.now(),
                        "this process",
                        allocation.workers(),
                        allocation.served()));
    return Stream.concat(own, snapshot.keys().stream().map(WorkerKey::of))
        .map(
            worker -> {
              long silence = Math.max(0, snapshot.now() - worker.renewed());
              return new WorkerInfo(
                  Long.toString(worker.id()),
                  worker.process(),
                  worker.workers(),
                  inWords(worker.serves()),
                  Micros.duration(silence),
                  silence > worker.leaseMicros());
            })
        .toList();
  }

  private static String inWords(QueueNames served) {
    String names = String.join(", ", new TreeSet<>(served.names()));
    return !served.except() ? names : names.isEmpty() ? "all" : "all but " + names;
  }

  List<ScheduleInfo> schedules() {
    StoreReader.Snapshot snapshot = reader.snapshot(Set.of(), ScheduleKey.PREFIX);
    long now = snapshot.now() + repository.wallOffset();
    return snapshot.keys().stream()
        .map(ScheduleKey::of)
        .sorted(Comparator.comparing(ScheduleKey::name))
        .map(
            key -> {
              Optional<ScheduleKey> ran = Optional.of(key).filter(any -> key.lastJob() != 0);
              return new ScheduleInfo(
                  key.name(),
                  key.type(),
                  key.definition(),
                  Micros.instant(key.next()),
                  ran.map(any -> Micros.instant(key.lastRun())),
                  ran.map(any -> Long.toString(key.lastJob())),
                  now - key.next() > OVERDUE_MICROS);
            })
        .toList();
  }

  List<BatchInfo> batches() {
    List<String> names =
        reader.entries(Batches.FIRST_SHOWN, MOST_LISTED).stream()
            .map(entry -> BatchCounts.PREFIX + entry.id())
            .toList();
    return reader.findKeys(names).stream()
        .sorted(Comparator.comparingInt(key -> names.indexOf(key.name())))
        .map(BatchCounts::of)
        .map(
            batch ->
                new BatchInfo(
                    Long.toString(batch.id),
                    Micros.instant(batch.pushed + repository.wallOffset()),
                    batch.progress()))
        .toList();
  }

  List<KeyInfo> busyKeys() {
    long now = reader.now();
    List<KeyInfo> busy = new ArrayList<>();
    for (String kind : List.of(Limit.CONCURRENCY, Limit.RATE, Limit.ORDER)) {
      reader.keys(kind, "", MOST_KEYS_READ).stream()
          .map(key -> new Limiter(key.name(), key))
          .filter(limiter -> limiter.available(now) <= 0)
          .limit(MOST_FULL_KEYS)
          .map(
              limiter ->
                  new KeyInfo(
                      limiter.kind(),
                      limiter.key(),
                      limitOf(limiter.limit),
                      limiter.holders.stream().map(String::valueOf).toList(),
                      reader.entries(ListEntry.start(limiter.name), KeyInfo.CAP).size()))
          .filter(key -> key.waiting() > 0)
          .limit(MOST_BUSY_KEYS)
          .forEach(busy::add);
    }
    busy.sort(Comparator.comparingInt(KeyInfo::waiting).reversed());
    return busy;
  }

  private static String limitOf(Limit limit) {
    return limit.perMicros() == 0
        ? limit.limit() + " at a time"
        : limit.limit() + " in " + Text.duration(Micros.duration(limit.perMicros()));
  }

  DeadGroups deadGroups() {
    JobSearch search = new JobSearch(repository);
    JobSearch.Found newest = search.find(JobFilter.in(JobState.DEAD).limit(DEAD_SAMPLE));
    Map<List<String>, List<JobRow>> groups =
        newest.rows().stream()
            .collect(
                Collectors.groupingBy(
                    row -> List.of(row.spec().type, JobSearch.signature(row.notes().errors())),
                    LinkedHashMap::new,
                    Collectors.toList()));
    Iterator<JobInfo> examples =
        search.infos(groups.values().stream().map(rows -> rows.get(0)).toList()).iterator();
    List<DeadGroups.Group> found = new ArrayList<>();
    groups.forEach(
        (key, rows) ->
            found.add(new DeadGroups.Group(key.get(0), key.get(1), rows.size(), examples.next())));
    found.sort(Comparator.comparingInt(DeadGroups.Group::count).reversed());
    return new DeadGroups(found, newest.rows().size(), newest.next().isEmpty());
  }
}

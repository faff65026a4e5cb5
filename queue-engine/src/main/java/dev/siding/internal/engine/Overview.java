package dev.siding.internal.engine;

import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.admin.BatchInfo;
import dev.siding.admin.DeadGroups;
import dev.siding.admin.JobFilter;
import dev.siding.admin.KeyInfo;
import dev.siding.admin.ScheduleInfo;
import dev.siding.admin.WorkerInfo;
import dev.siding.internal.QueueNames;
import dev.siding.internal.Text;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Link;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Row;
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
record Overview(Engine engine, Catalog catalog) {
  private static final int MOST_LISTED = 100;
  private static final int MOST_KEYS_READ = 1000;
  private static final int MOST_FULL_KEYS = 200;
  private static final int MOST_BUSY_KEYS = 30;
  private static final int DEAD_SAMPLE = 300;
  private static final long OVERDUE_MICROS = 60_000_000;

  Overview(Engine engine) {
    this(engine, engine.look());
  }

  List<WorkerInfo> workers() {
    Catalog.Survey survey = catalog.survey(Set.of(), WorkerKey.PREFIX);
    Stream<WorkerKey> own =
        engine.driver.crews().stream()
            .map(
                crews ->
                    new WorkerKey(
                        0, 1, survey.now(), "this process", crews.workers(), crews.served()));
    return Stream.concat(own, survey.keys().stream().map(WorkerKey::of))
        .map(
            worker -> {
              long silence = Math.max(0, survey.now() - worker.renewed());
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
    Catalog.Survey survey = catalog.survey(Set.of(), ScheduleKey.PREFIX);
    long now = survey.now() + engine.store.wallOffset();
    return survey.keys().stream()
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
        catalog.links(Batches.FIRST_SHOWN, MOST_LISTED).stream()
            .map(link -> Tally.PREFIX + link.id())
            .toList();
    return catalog.findKeys(names).stream()
        .sorted(Comparator.comparingInt(key -> names.indexOf(key.name())))
        .map(Tally::of)
        .map(
            tally ->
                new BatchInfo(
                    Long.toString(tally.id),
                    Micros.instant(tally.pushed + engine.store.wallOffset()),
                    tally.progress()))
        .toList();
  }

  List<KeyInfo> busyKeys() {
    long now = catalog.now();
    List<KeyInfo> busy = new ArrayList<>();
    for (String kind : List.of(Pass.CONCURRENCY, Pass.RATE, Pass.ORDER)) {
      catalog.keys(kind, "", MOST_KEYS_READ).stream()
          .map(key -> new Gate(key.name(), key))
          .filter(gate -> gate.room(now) <= 0)
          .limit(MOST_FULL_KEYS)
          .map(
              gate ->
                  new KeyInfo(
                      gate.kind(),
                      gate.key(),
                      limitOf(gate.pass),
                      gate.holders.stream().map(String::valueOf).toList(),
                      catalog.links(Link.start(gate.name), KeyInfo.CAP).size()))
          .filter(key -> key.waiting() > 0)
          .limit(MOST_BUSY_KEYS)
          .forEach(busy::add);
    }
    busy.sort(Comparator.comparingInt(KeyInfo::waiting).reversed());
    return busy;
  }

  private static String limitOf(Pass pass) {
    return pass.perMicros() == 0
        ? pass.limit() + " at a time"
        : pass.limit() + " in " + Text.duration(Micros.duration(pass.perMicros()));
  }

  DeadGroups deadGroups() {
    Listing listing = new Listing(engine);
    Listing.Found newest = listing.find(JobFilter.in(JobState.DEAD).limit(DEAD_SAMPLE));
    Map<List<String>, List<Row>> groups =
        newest.rows().stream()
            .collect(
                Collectors.groupingBy(
                    row -> List.of(row.spec().type, Listing.signature(row.notes().errors())),
                    LinkedHashMap::new,
                    Collectors.toList()));
    Iterator<JobInfo> examples =
        listing.infos(groups.values().stream().map(rows -> rows.get(0)).toList()).iterator();
    List<DeadGroups.Group> found = new ArrayList<>();
    groups.forEach(
        (key, rows) ->
            found.add(new DeadGroups.Group(key.get(0), key.get(1), rows.size(), examples.next())));
    found.sort(Comparator.comparingInt(DeadGroups.Group::count).reversed());
    return new DeadGroups(found, newest.rows().size(), newest.next().isEmpty());
  }
}

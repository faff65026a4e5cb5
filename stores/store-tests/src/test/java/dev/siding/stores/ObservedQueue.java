package dev.siding.stores;

import static dev.siding.stores.Running.LATER;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.Queues;
import dev.siding.admin.JobFilter;
import dev.siding.inline.TestQueue;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.memory.MemoryStore;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.assertj.core.util.introspection.FieldSupport;
import org.awaitility.core.ThrowingRunnable;

/**
 * A real queue of {@link AuditedJob}s, shown with names for ids so that backends can be compared.
 */
final class ObservedQueue implements AutoCloseable {
  private static final Pattern NAME = Pattern.compile("j\\d{3}[.\\d]*");
  private static final Pattern IDS = Pattern.compile("(?<=[Jj]ob |jobs )\\d++(, \\d++)*+(?! have)");
  private static final Pattern TIMES_AND_BATCHES =
      Pattern.compile("(?<=due in )[^,.;]*|(?<=batch )\\d+");

  /** Keys that belong to no job, or that outlast theirs by design. */
  private static final Pattern LASTING = Pattern.compile("^(gone|worker|activity|trace)/");

  /** More ended jobs than memory keeps. */
  private static final List<Parcel> FLOOD = Parcel.many(1100);

  final AuditedJob.Journal journal = new AuditedJob.Journal();
  final Queue queue;
  final QueueAdmin admin;

  /** The id of every job that was ever listed, by name. */
  final BiMap<String, String> ids = HashBiMap.create();

  /** What was listed when the queue last came to rest, by name. */
  NavigableMap<String, JobInfo> jobs = new TreeMap<>();

  /**
   * Jobs that were only kept for their children. Memory drops one at any time after its last child,
   * so from then on it is not shown, and the test removes it everywhere.
   */
  final Set<String> overdue = new TreeSet<>();

  private final Database database;
  private final Optional<SteppedStore> pruner;

  ObservedQueue(Backend backend, Path directory) {
    Properties settings = backend.fresh(directory, "siding.workers=3");
    queue =
        Queues.builder()
            .properties(settings)
            .service(AuditedJob.Journal.class, journal)
            .errorHandler(failure -> {})
            .build();
    if (queue instanceof TestQueue manual) {
      manual.retryFailures();
    }
    admin = queue.admin();
    database = new Database(settings.getProperty("siding.url", ""));
    pruner =
        backend.isStored()
            ? Optional.of(SteppedStore.on(Stores.valueOf(backend.name()), database.url()))
            : Optional.empty();
  }

  /** Runs all that can run. Only a {@link TestQueue} knows when that is done. */
  void drain() {
    ((TestQueue) queue).advance(Duration.ofSeconds(1));
    list();
    atRest();
  }

  /** Waits until this queue shows what a drained one does. */
  void catchUpWith(ObservedQueue drained) {
    // The runs come first, since a look gives the threaded backend's plain jobs their rows.
    eventually(() -> assertThat(journal.runs).containsAll(drained.journal.runs));
    eventually(
        () -> {
          list();
          assertThat(Sets.symmetricDifference(describe(), drained.describe()))
              .as("in which this differs from the TestQueue")
              .isEmpty();
        });
    assertThat(journal.runs).isEqualTo(drained.journal.runs);
    atRest();
  }

  private void atRest() {
    assertThat(journal.violations).isEmpty();
    Sets.difference(overdue, jobs.keySet()).forEach(name -> admin.delete(ids.get(name)));
  }

  private void eventually(ThrowingRunnable assertion) {
    StoreFixture.patiently()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .failFast(() -> assertThat(journal.violations).isEmpty())
        .untilAsserted(assertion);
  }

  private void list() {
    jobs = new TreeMap<>();
    for (JobState state : JobState.values()) {
      for (JobInfo job : KeyAudit.all(admin, JobFilter.in(state))) {
        String name =
            NAME.matcher(job.arguments())
                .results()
                .map(MatchResult::group)
                .findFirst()
                .orElseThrow();
        jobs.put(name, job);
        ids.put(name, job.id());
      }
    }
    overdue.stream().filter(name -> !isAwaited(name)).toList().forEach(jobs::remove);
  }

  boolean isAwaited(String name) {
    return jobs.values().stream()
        .filter(child -> child.state() != JobState.SUCCEEDED)
        .anyMatch(child -> child.options().afterIds().contains(ids.get(name)));
  }

  private Set<String> describe() {
    return jobs.values().stream().map(this::describe).collect(ImmutableSet.toImmutableSet());
  }

  String describe(JobInfo job) {
    return List.of(
            nameOf(job.id()),
            job.state(),
            job.queue(),
            job.attempts(),
            Lists.transform(job.errors(), error -> error.attempt() + " " + error.message()),
            job.progress(),
            job.result())
        .toString();
  }

  String nameOf(String id) {
    return ids.inverse().getOrDefault(id, id);
  }

  /** One of the queue's own sentences, without what differs from one run to the next. */
  String withNames(String sentence) {
    return IDS.matcher(TIMES_AND_BATCHES.matcher(sentence).replaceAll("#"))
        .replaceAll(
            some ->
                Splitter.on(", ")
                    .splitToStream(some.group())
                    .map(this::nameOf)
                    .sorted()
                    .toList()
                    .toString());
  }

  /** Removes every succeeded or cancelled job that nothing needs. */
  void prune() {
    pruner.ifPresentOrElse(SteppedStore::pruneToThePresent, this::floodHistory);
    overdue.clear();
    list();
    overdue.addAll(
        Maps.filterValues(jobs, job -> job.state().hasEnded() && job.state() != JobState.DEAD)
            .keySet());
    assertThat(overdue).as("not pruned").allMatch(this::isAwaited);
  }

  private void floodHistory() {
    queue.pushAtomically(all -> FLOOD.forEach(job -> all.push(job, LATER.queue("flood"))));
    admin.cancelAll(flood(JobState.SCHEDULED), done -> {});
    admin.deleteAll(flood(JobState.CANCELLED), done -> {});
    queue.pushAtomically(all -> FLOOD.forEach(job -> all.push(job, Running.PLAIN.queue("flood"))));
    if (queue instanceof TestQueue manual) {
      manual.drain();
    }
    for (JobState state : List.of(JobState.READY, JobState.RUNNING)) {
      eventually(() -> assertThat(admin.list(flood(state)).jobs()).isEmpty());
    }
    admin.deleteAll(flood(JobState.SUCCEEDED), done -> {});
  }

  private static JobFilter flood(JobState state) {
    return JobFilter.in(state).queue("flood");
  }

  /** The keys, lists and records that jobs have left in the store. */
  List<String> leftovers() throws SQLException {
    List<String> left = new ArrayList<>();
    if (pruner.isPresent()) {
      left.addAll(database.keyNames());
      left.addAll(database.linkNames());
      left.addAll(database.jobsWithRecords());
    } else {
      MemoryStore store =
          FieldSupport.extraction().fieldValue("repository.store", MemoryStore.class, admin);
      Map<?, ?> lists = FieldSupport.extraction().fieldValue("lists", Map.class, store);
      store.keys("", "", 1000).stream().map(KeyRecord::name).forEach(left::add);
      store.runLocked(() -> lists.keySet().forEach(name -> left.add(name.toString())));
      store
          .records(
              ids.values().stream().map(Long::valueOf).toList(),
              EnumSet.allOf(JobRecord.Kind.class))
          .forEach(record -> left.add(record.toString()));
      // Memory keeps its latest batches, as it does its latest jobs.
      left.removeIf(name -> name.startsWith("key/batch/") || name.endsWith("batches"));
    }
    left.removeIf(LASTING.asPredicate());
    return left;
  }

  @Override
  public void close() {
    queue.close();
    pruner.ifPresent(SteppedStore::close);
  }
}

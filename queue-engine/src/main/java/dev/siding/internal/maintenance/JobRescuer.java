package dev.siding.internal.maintenance;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.JobState;
import dev.siding.QueueException;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.JobTransitions;
import dev.siding.internal.lifecycle.Suspicion;
import dev.siding.internal.lifecycle.WorkerKey;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.RowLock;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.SharedTimer;
import dev.siding.internal.support.Text;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;

/** Keeps the running rows true: each names a living worker, and that worker holds it. */
public final class JobRescuer {
  private final JobRepository repository;
  private final ExecutionConfig config;
  private final SharedStore store;
  private final Leases leases;
  private final MissedHeartbeats silences;

  /** The claims that have been reported to have no row. */
  private final Set<ClaimedJob> vanished = Collections.newSetFromMap(new WeakHashMap<>());

  private volatile boolean namedByRows;

  public JobRescuer(
      JobRepository repository, ExecutionConfig config, SharedStore store, Leases leases) {
    this.config = config;
    this.repository = repository;
    this.store = store;
    this.leases = leases;
    silences = new MissedHeartbeats(repository);
  }

  /**
   * Takes back the jobs of workers that have been silent for a whole lease.
   *
   * @return whether some worker is silent, but not yet for so long
   */
  @CanIgnoreReturnValue
  public synchronized boolean recover() {
    // Jobs first: a worker has its lease before it claims, so a new one is not taken for absent.
    Map<Long, List<Long>> held = store.runningByWorker();
    namedByRows = held.containsKey(leases.worker);
    Leases.Watched watched = leases.watched();
    Map<Long, WorkerKey> absent = new HashMap<>();
    withoutLease(held.keySet(), watched)
        .forEach(id -> absent.put(id, WorkerKey.missing(id, Micros.of(leases.lease))));
    watched.expired().forEach(worker -> absent.put(worker.id(), worker));
    List<WorkerKey> lost = silences.count(absent.values(), watched);
    lost.forEach(worker -> takeBack(worker, held.getOrDefault(worker.id(), List.of())));
    return lost.size() < absent.size();
  }

  /** Whether the last {@link #recover} found running rows that name this process. */
  public boolean isNamedByRows() {
    return namedByRows;
  }

  /** A restore or a flush can take a living worker's lease, so these get time to renew it too. */
  private Set<Long> withoutLease(Set<Long> workers, Leases.Watched watched) {
    Set<Long> missing = new HashSet<>(workers);
    watched.leases().forEach(worker -> missing.remove(worker.id()));
    if (!missing.isEmpty()) {
      store
          .reader()
          .findKeys(missing.stream().map(WorkerKey::name).toList())
          .forEach(key -> missing.remove(WorkerKey.of(key).id()));
    }
    return missing;
  }

  private void takeBack(WorkerKey lost, List<Long> ids) {
    List<String> name = List.of(WorkerKey.name(lost.id()));
    List<JobRow> held =
        heldBy(lost.id(), repository.write(unit -> unit.tx.rows(ids, RowLock.NONE)));
    Suspicion suspicion = new Suspicion(store.reader(), lost, held);
    List<JobRow> rows =
        repository.write(
            unit -> {
              if (!unit.tx.findKeys(name).stream().map(WorkerKey::of).allMatch(lost::equals)) {
                return List.of();
              }
              JobTransitions transitions = new JobTransitions(unit);
              List<JobRow> next =
                  heldBy(lost.id(), unit.tx.rows(ids, RowLock.SKIP_LOCKED)).stream()
                      .map(row -> transitions.after(row, suspicion.outcomeOf(row, leases.lease)))
                      .toList();
              unit.apply(next);
              // The lease stays while a row is locked, so that its silence need not start again.
              if (next.size() == held.size()) {
                unit.tx.deleteKeys(name);
              }
              return next;
            });
    if (!rows.isEmpty()) {
      Log.warn(
          "Worker %d fell silent, so %d of its jobs were taken back."
              .formatted(lost.id(), rows.size()));
    }
    for (JobRow row : rows) {
      if (row.state() == JobState.DEAD) {
        store.reader().find(row.id()).ifPresent(this::reportDead);
      }
    }
  }

  private static List<JobRow> heldBy(long worker, List<JobRow> rows) {
    return rows.stream()
        .filter(row -> row.state() == JobState.RUNNING && row.worker() == worker)
        .toList();
  }

  private void reportDead(JobRow row) {
    Job job = repository.codec.decode(row.spec());
    QueueException why = new QueueException(Suspicion.POISON_MESSAGE);
    // The handler may block, and recovery must not.
    SharedTimer.runAside(
        () ->
            config.report(row.id(), job, row.options(), row.attempts(), why, JobFailure.Next.DEAD));
  }

  /**
   * Hands back the rows that name this process though it does not hold them, and stops the claims
   * that no row names. They differ after a restore, or a claim whose answer was lost. No claim may
   * be made meanwhile.
   */
  public void reconcile(Collection<ClaimedJob> claims) {
    Set<Long> strays =
        new HashSet<>(store.runningByWorker().getOrDefault(leases.worker, List.of()));
    claims.stream().filter(claim -> !strays.contains(claim.row.id())).forEach(this::reread);
    claims.forEach(claim -> strays.remove(claim.row.id()));
    if (!strays.isEmpty()) {
      repository.write(
          unit -> {
            JobTransitions transitions = new JobTransitions(unit);
            List<JobRow> rows = heldBy(leases.worker, unit.tx.rows(strays, RowLock.SKIP_LOCKED));
            rows.forEach(unit::refundPermits);
            return unit.apply(
                rows.stream()
                    .map(row -> transitions.after(row, Suspicion.NOT_THE_JOBS_FAULT))
                    .toList());
          });
    }
  }

  /** Stops the claims that have been cancelled or taken back, by any process. */
  public void check(List<ClaimedJob> running) {
    Map<Long, Integer> versions =
        store.versions(running.stream().map(claim -> claim.row.id()).toList());
    for (ClaimedJob claim : running) {
      Integer version = versions.get(claim.row.id());
      if (version == null || !claim.hasSeen(version)) {
        reread(claim);
      }
    }
  }

  private void reread(ClaimedJob claim) {
    Optional<JobRow> row = store.reader().find(claim.row.id());
    if (row.isEmpty() && vanished.add(claim)) {
      Log.warn(
          "The store no longer has job %d (%s), which this process had claimed, so it is stopped."
                  .formatted(claim.row.id(), Text.printable(claim.row.spec().type))
              + " If the store was restored or flushed, push the job again.");
    }
    claim.see(row);
  }
}

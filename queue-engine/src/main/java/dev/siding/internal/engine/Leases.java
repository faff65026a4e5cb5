package dev.siding.internal.engine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobFailure;
import dev.siding.JobState;
import dev.siding.QueueException;
import dev.siding.internal.Alarms;
import dev.siding.internal.Log;
import dev.siding.internal.Setting;
import dev.siding.internal.Settings;
import dev.siding.internal.Text;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Renews this process's lease, and takes back the jobs of workers that have lost theirs.
 *
 * <p>Silence counts against a worker only while this process could write to the store itself. So
 * after an outage, or a long hold on SQLite's lock, everyone has a whole lease to show up.
 */
public final class Leases {
  /** Past this part of a lease, a process starts no job, and stops those that must not overlap. */
  public static final double SAFE_PART = 0.8;

  public final Duration lease;
  public final long worker;

  private final Engine engine;
  private final SharedStore store;
  private final Crews crews;

  /** A slow name lookup must not hold up the first renewal. */
  private final CompletableFuture<String> process =
      CompletableFuture.supplyAsync(() -> ManagementFactory.getRuntimeMXBean().getName());

  private volatile long renewedAt = System.nanoTime();
  private long lastRenewal;
  private long writableSince;
  private volatile List<WorkerKey> silent = List.of();

  public Leases(Engine engine, SharedStore store, long worker, Crews crews, Settings settings) {
    this.engine = engine;
    this.store = store;
    this.worker = worker;
    this.crews = crews;
    this.lease = Setting.lease(settings);
  }

  /** How long until this part of the lease has gone by, since its last renewal began. */
  public Duration leftOf(double part) {
    return Duration.ofNanos(
        (long) (part * (double) lease.toNanos()) - (System.nanoTime() - renewedAt));
  }

  public boolean isFresh() {
    return !leftOf(SAFE_PART).isNegative();
  }

  public Duration interval() {
    return lease.dividedBy(4);
  }

  /** Returns whether some worker has fallen silent. Called by one thread at a time. */
  @CanIgnoreReturnValue
  public boolean renew(SharedStore.Watch watch) {
    long start = System.nanoTime();
    long previous = lastRenewal;
    lastRenewal = 0;
    silent = List.of();
    WorkerKey mine =
        new WorkerKey(
            worker,
            Micros.of(lease),
            0,
            Text.printable(process.getNow("")),
            crews.workers(),
            crews.served());
    Catalog.Survey survey = watch.renew(mine.toKey(), WorkerKey.PREFIX);
    lastRenewal = survey.now();
    renewedAt = start;
    if (Math.abs(lastRenewal - previous) > mine.leaseMicros() / 2) {
      writableSince = lastRenewal;
    }
    silent =
        survey.keys().stream()
            .map(WorkerKey::of)
            .filter(
                other ->
                    lastRenewal - Math.max(other.renewed(), writableSince) > other.leaseMicros())
            .toList();
    return !silent.isEmpty();
  }

  /** Ends the leases of silent workers, and takes back every job whose worker has no lease. */
  public void recover() {
    List<WorkerKey> suspects = silent;
    if (!suspects.isEmpty()) {
      engine.write(
          ledger -> {
            List<Key> current =
                ledger.tx.peekKeys(
                    suspects.stream().map(other -> WorkerKey.name(other.id())).toList());
            List<String> still =
                current.stream()
                    .filter(key -> suspects.contains(WorkerKey.of(key)))
                    .map(Key::name)
                    .toList();
            ledger.tx.deleteKeys(still);
            return still;
          });
    }
    // Jobs first: a worker has its lease before it claims, so a new one is not taken for lost.
    Map<Long, List<Long>> held = new HashMap<>(store.held());
    if (!held.isEmpty()) {
      store
          .catalog()
          .survey(Set.of(), WorkerKey.PREFIX)
          .keys()
          .forEach(key -> held.remove(WorkerKey.of(key).id()));
    }
    held.forEach(this::takeBack);
  }

  private void takeBack(long lost, List<Long> ids) {
    List<Row> rows = settle(lost, ids, new Outcome.Lost(ids.size() == 1));
    if (!rows.isEmpty()) {
      Log.warn(
          "Worker " + lost + " fell silent, so " + rows.size() + " of its jobs were taken back.");
    }
    for (Row row : rows) {
      if (row.state() == JobState.DEAD) {
        store.catalog().find(row.id()).ifPresent(this::reportDead);
      }
    }
  }

  private void reportDead(Row row) {
    JobFailure failure =
        new JobFailure(
            Long.toString(row.id()),
            engine.decode(row.spec()),
            new QueueException(Settling.KILLER),
            row.attempts(),
            JobFailure.Next.DEAD);
    // The handler may block, and recovery must not.
    Alarms.daemon("siding-report", () -> engine.runner.failures.report(failure)).start();
  }

  /**
   * Hands back what the store says this process holds beyond these, after a claim's answer was
   * lost.
   */
  public void handBackAllBut(Set<Long> known) {
    List<Long> strays =
        store.held().getOrDefault(worker, List.of()).stream()
            .filter(id -> !known.contains(id))
            .toList();
    if (!strays.isEmpty()) {
      settle(worker, strays, Outcome.HANDED_BACK);
    }
  }

  @CanIgnoreReturnValue
  private List<Row> settle(long holder, List<Long> ids, Outcome outcome) {
    return engine.write(
        ledger -> {
          Settling settling = new Settling(ledger);
          List<Row> next =
              ledger.tx.tryLock(ids).stream()
                  .filter(row -> row.state() == JobState.RUNNING && row.worker() == holder)
                  .map(row -> settling.after(row, outcome))
                  .toList();
          ledger.apply(next);
          return next;
        });
  }

  /** Stops the claims that have been cancelled or taken back, by any process. */
  public void check(List<Claim> running) {
    Map<Long, Integer> versions =
        store.versions(running.stream().map(claim -> claim.row.id()).toList());
    for (Claim claim : running) {
      Integer version = versions.get(claim.row.id());
      if (version == null || !claim.hasSeen(version)) {
        claim.see(store.catalog().find(claim.row.id()));
      }
    }
  }

  /** Gives up the lease, once this process holds no job. */
  public void resign() {
    engine.write(
        ledger -> {
          ledger.tx.deleteKeys(List.of(WorkerKey.name(worker)));
          return worker;
        });
  }
}

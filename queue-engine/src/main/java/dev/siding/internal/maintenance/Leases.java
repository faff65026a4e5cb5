package dev.siding.internal.maintenance;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.config.Setting;
import dev.siding.internal.dispatch.WorkerAllocation;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.WorkerKey;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Text;
import dev.siding.spi.Settings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Renews this process's lease, and watches the others. One lease covers all of its jobs, so renewal
 * costs the same for one as for thousands.
 *
 * <p>Silence counts against a worker only while some process could write to the store. So after an
 * outage, or a long hold on SQLite's lock, everyone has a whole lease to show up.
 */
public final class Leases {
  /** Past this part of a lease, a process starts no job, and stops those that must not overlap. */
  public static final double SAFE_PART = 0.8;

  /** The leases at a renewal, and since when this process had been able to write to the store. */
  record Watched(long since, long now, List<WorkerKey> leases) {
    List<WorkerKey> expired() {
      return leases.stream().filter(worker -> worker.hasExpired(now)).toList();
    }

    /** Whether this lease would have been among these, unless the store has gone back in time. */
    boolean missed(WorkerKey worker) {
      return now - worker.renewed() > worker.leaseMicros() / 2 && !leases.contains(worker);
    }
  }

  public final Duration lease;
  public final long worker;

  private final JobRepository repository;
  private final WorkerAllocation allocation;

  private final CompletableFuture<String> process;

  private volatile long renewedAt = SystemClock.nanos();
  private volatile Watched watched = new Watched(0, 0, List.of());
  private boolean lastRenewalFailed;

  /** {@code process} is the name that people see. A renewal does not wait for it. */
  public Leases(
      JobRepository repository,
      long worker,
      CompletableFuture<String> process,
      WorkerAllocation allocation,
      Settings settings) {
    this.repository = repository;
    this.worker = worker;
    this.process = process;
    this.allocation = allocation;
    this.lease = Setting.lease(settings);
  }

  /** How long until this part of the lease has gone by, since its last renewal began. */
  public Duration leftOf(double part) {
    return Duration.ofNanos(
        (long) (part * (double) lease.toNanos()) - (SystemClock.nanos() - renewedAt));
  }

  public boolean isFresh() {
    return !leftOf(SAFE_PART).isNegative();
  }

  public Duration interval() {
    return lease.dividedBy(4);
  }

  /**
   * Returns whether some worker's lease has run out. Called by one thread at a time.
   *
   * @param closing whether this process is ending, so that its loss would be no job's fault
   */
  @CanIgnoreReturnValue
  public boolean renew(SharedStore.Heartbeat heartbeat, boolean closing) {
    long start = SystemClock.nanos();
    boolean interrupted = lastRenewalFailed;
    lastRenewalFailed = true;
    WorkerKey mine =
        new WorkerKey(
            worker,
            Micros.of(lease),
            0,
            Text.printable(process.getNow("")),
            allocation.workers(),
            allocation.served(),
            closing);
    StoreReader.Snapshot snapshot = heartbeat.renew(mine.toKey(), WorkerKey.PREFIX);
    lastRenewalFailed = false;
    renewedAt = start;
    List<WorkerKey> leases = snapshot.keys().stream().map(WorkerKey::of).toList();
    Watched before = watched;
    interrupted |=
        Math.abs(snapshot.now() - before.now) > mine.leaseMicros() / 2
            || leases.stream().anyMatch(before::missed);
    watched = new Watched(interrupted ? snapshot.now() : before.since, snapshot.now(), leases);
    return !watched.expired().isEmpty();
  }

  Watched watched() {
    return watched;
  }

  /** Gives up the lease, once this process holds no job. */
  public void release() {
    repository.run(unit -> unit.tx.deleteKeys(List.of(WorkerKey.name(worker))));
  }
}

package dev.siding.internal.recurring;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobOptions;
import dev.siding.Schedule;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.enqueue.Enqueuer;
import dev.siding.internal.enqueue.JobInserter;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.enqueue.PushWriter;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.lifecycle.WorkerKey;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.RowLock;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.Log;
import dev.siding.spi.RecurringJob;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Fires the schedules that this process declares. A tick pushes its job and moves the schedule's
 * key on in one transaction, so it fires once, whichever process gets there first. Only those that
 * declare a schedule touch it; if they differ, as during a deploy, the newest living process has
 * its way.
 */
public final class RecurringJobs {
  /** A tick that is later than this was missed. */
  private static final long MISSED_MICROS = 60_000_000;

  /** How soon to try again a tick that waits for another transaction. */
  private static final long RETRY_MICROS = 500_000;

  private final JobRepository repository;
  private final long process;
  private final ExecutionConfig config;
  private final PushWriter pushWriter;
  private final Enqueuer enqueuer;
  private final List<RecurringJob> declared = new CopyOnWriteArrayList<>();

  /** Later processes must have higher numbers. */
  public RecurringJobs(
      JobRepository repository,
      ExecutionConfig config,
      PushWriter pushWriter,
      Enqueuer enqueuer,
      long process,
      List<RecurringJob> recurring) {
    this.repository = repository;
    this.process = process;
    this.config = config;
    this.pushWriter = pushWriter;
    this.enqueuer = enqueuer;
    recurring.forEach(this::declare);
  }

  /** Refuses at once a job that could not be stored. */
  public void declare(RecurringJob recurring) {
    checkArgument(
        declared.stream().noneMatch(other -> other.name().equals(recurring.name())),
        "There are two schedules named %s.",
        recurring.name());
    repository.codec.encode(
        recurring.job(), PushInterceptors.optionsOf(recurring.job(), JobOptions.defaults()));
    declared.add(recurring);
  }

  /** Asks whoever declares a schedule for a run. False if nobody ever has. */
  public static boolean request(JobRepository repository, String schedule) {
    String name = ScheduleKey.PREFIX + schedule;
    return repository.write(
        unit -> {
          KeyRecord stored = unit.lockKeys(List.of(name)).get(name);
          if (stored != null) {
            unit.tx.putKeys(List.of(ScheduleKey.of(stored).asRequested().toKey()));
          }
          return stored != null;
        });
  }

  public boolean isEmpty() {
    return declared.isEmpty();
  }

  /** Fires what is due. Returns the microseconds until the next tick, or {@link Long#MAX_VALUE}. */
  @CanIgnoreReturnValue
  public long tick() {
    if (declared.isEmpty()) {
      return Long.MAX_VALUE;
    }
    StoreReader.Snapshot snapshot = repository.reader().snapshot(Set.of(), ScheduleKey.PREFIX);
    long now = snapshot.now() + repository.wallOffset();
    Map<String, ScheduleKey> keys =
        Maps.uniqueIndex(snapshot.keys().stream().map(ScheduleKey::of).toList(), ScheduleKey::name);
    long soonest = Long.MAX_VALUE;
    StoreException refusal = null;
    for (RecurringJob recurring : declared) {
      try {
        soonest = Math.min(soonest, tick(recurring, keys.get(recurring.name()), now));
      } catch (StoreException e) {
        // Only a failure of the whole store keeps the other schedules from their turn.
        switch (e.kind) {
          case KEY_LOCKED -> soonest = Math.min(soonest, RETRY_MICROS);
          case TRANSIENT, UNKNOWN -> throw e;
          default -> refusal = e;
        }
      }
    }
    if (refusal != null) {
      throw refusal;
    }
    return soonest;
  }

  private long tick(RecurringJob recurring, @Nullable ScheduleKey seen, long now) {
    ScheduleKey key =
        seen == null || seen.declarer() < process || !seen.isDefinedAs(recurring)
            ? change(recurring, (unit, stored) -> redeclared(unit, recurring, stored))
            : seen;
    return key.isDefinedAs(recurring)
        ? Math.max(0, (key.isDue(now) ? fire(recurring) : key).next() - now)
        : Long.MAX_VALUE;
  }

  private ScheduleKey change(
      RecurringJob recurring, BiFunction<UnitOfWork, @Nullable ScheduleKey, ScheduleKey> change) {
    String name = ScheduleKey.PREFIX + recurring.name();
    return repository.write(
        unit -> {
          KeyRecord stored = unit.lockKeys(List.of(name)).get(name);
          ScheduleKey next = change.apply(unit, stored == null ? null : ScheduleKey.of(stored));
          if (!next.toKey().equals(stored)) {
            unit.tx.putKeys(List.of(next.toKey()));
          }
          return next;
        });
  }

  private ScheduleKey redeclared(
      UnitOfWork unit, RecurringJob recurring, @Nullable ScheduleKey stored) {
    long now = unit.wallNow();
    String type = ScheduleKey.typeOf(recurring);
    String definition = recurring.schedule().toString();
    if (stored == null) {
      return new ScheduleKey(
          recurring.name(), next(recurring, now), 0, now, 0, false, process, type, definition);
    }
    if (stored.declarer() > process
        && !unit.tx.findKeys(List.of(WorkerKey.name(stored.declarer()))).isEmpty()) {
      return stored;
    }
    // A tick that the deploy spanned is still owed, if the new definition would have had one too.
    boolean keepsTick =
        stored.definition().equals(definition)
            || (stored.next() <= now && next(recurring, stored.lastTick()) <= now);
    return new ScheduleKey(
        recurring.name(),
        keepsTick ? stored.next() : next(recurring, now),
        stored.lastJob(),
        stored.lastTick(),
        stored.lastRun(),
        stored.requested(),
        process,
        type,
        definition);
  }

  private ScheduleKey fire(RecurringJob recurring) {
    AtomicReference<ScheduleKey> after = new AtomicReference<>();
    try {
      enqueuer
          .writingWith(
              jobs -> {
                NewJob job = jobs.get(0);
                ScheduleKey key =
                    change(recurring, (unit, stored) -> fired(unit, recurring, stored, job));
                after.set(key);
                if (key.lastJob() == job.id()) {
                  pushWriter.committed(jobs);
                }
              })
          .push(recurring.job());
      return requireNonNull(after.get());
    } catch (StoreException e) {
      throw e;
    } catch (RuntimeException refused) {
      if (!config.closing) {
        Log.error(
            "The schedule "
                + recurring.name()
                + " could not push its job, so this tick is passed over.",
            refused);
        return change(recurring, (unit, stored) -> fired(unit, recurring, stored, null));
      }
      throw refused;
    }
  }

  private ScheduleKey fired(
      UnitOfWork unit,
      RecurringJob recurring,
      @Nullable ScheduleKey stored,
      @Nullable NewJob newJob) {
    long now = unit.wallNow();
    ScheduleKey key = stored != null ? stored : redeclared(unit, recurring, null);
    if (!key.isDue(now) || !key.isDefinedAs(recurring)) {
      return key;
    }
    Schedule schedule = recurring.schedule();
    boolean wanted =
        key.requested()
            || schedule.catchesUp()
            || next(recurring, now - MISSED_MICROS) <= now
            || now - key.next() <= MISSED_MICROS;
    long job = key.lastJob();
    if (newJob != null
        && wanted
        && (schedule.overlaps()
            || unit.tx.rows(List.of(job), RowLock.NONE).stream()
                .allMatch(row -> row.state().hasEnded()))) {
      new JobInserter(unit, false).insert(List.of(newJob));
      job = newJob.duplicateOf == null ? newJob.id() : job;
    }
    boolean ticked = key.next() <= now;
    long following = ticked ? next(recurring, key.next()) : key.next();
    return new ScheduleKey(
        key.name(),
        following > now ? following : next(recurring, now),
        job,
        ticked ? now : key.lastTick(),
        job == key.lastJob() ? key.lastRun() : now,
        false,
        key.declarer(),
        key.type(),
        key.definition());
  }

  private static long next(RecurringJob recurring, long after) {
    return Micros.roundUp(Micros.of(recurring.schedule().next(Micros.instant(after))));
  }
}

package dev.siding.stores;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.internal.admin.DispatcherHooks;
import dev.siding.internal.config.SettingsSources;
import dev.siding.internal.dispatch.ReadyQueues;
import dev.siding.internal.dispatch.WorkerAllocation;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.enqueue.Enqueuer;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.enqueue.PushTarget;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.jdbc.postgres.PostgresBackend;
import dev.siding.internal.jdbc.sqlite.SqliteBackend;
import dev.siding.internal.json.JsonCodec;
import dev.siding.internal.lifecycle.BackendPolicy;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.maintenance.JobPruner;
import dev.siding.internal.recurring.RecurringJobs;
import dev.siding.internal.redis.RedisBackend;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.StoreBackend;
import dev.siding.internal.store.memory.MemoryStore;
import dev.siding.internal.support.FailureReporter;
import dev.siding.spi.BackendContext;
import dev.siding.spi.RecurringJob;
import dev.siding.spi.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;

/** The engine on one store, with no threads and a clock that moves only when told to. */
final class SteppedStore implements DispatcherHooks, Store.Listener, PushTarget, AutoCloseable {
  final Engine engine;
  final QueueAdmin admin;

  /** Claims whose outcomes are not yet written, oldest first. */
  final List<ClaimedJob> held = new ArrayList<>();

  /** The id of each job that was run, once for each run. */
  final List<Long> ran = new ArrayList<>();

  /** The claims that ended with no run. */
  final Set<ClaimedJob> abandoned = new HashSet<>();

  /** Whether to leave what one transaction cannot do, as a process that dies would. */
  boolean leavesPendingWork;

  private final AtomicLong clock = new AtomicLong(Micros.of(Instant.parse("2030-01-01T00:00:00Z")));
  private final ReadyQueues readyQueues;
  final Enqueuer enqueuer;
  private final Settings settings;
  private final Store store;
  private long lastId;

  private SteppedStore(
      Properties properties, BiFunction<BackendContext, LongSupplier, Store> open) {
    settings = SettingsSources.only(properties);
    BackendContext context = BackendContext.of(settings);
    store = open.apply(context, clock::get);
    Queue noPushes =
        job -> {
          throw new AssertionError("A stepped job pushed " + job);
        };
    ExecutionConfig config =
        new ExecutionConfig(noPushes, context, new FailureReporter(failure -> {}));
    JsonCodec codec = new JsonCodec(settings);
    engine =
        store instanceof SharedStore shared
            ? Engine.stored(shared, codec, context, config, WorkerAllocation.SINGLE, this)
            : Engine.inMemory(
                (MemoryStore) store,
                codec,
                BackendPolicy.TEST,
                context,
                config,
                WorkerAllocation.SINGLE,
                this);
    admin = engine.admin;
    readyQueues = engine.readyQueues;
    enqueuer = engine.enqueuer(this);
    engine.repository.listen(this);
  }

  static SteppedStore inMemory() {
    return new SteppedStore(
        new Properties(), (context, clock) -> new MemoryStore(clock, () -> 0, () -> {}));
  }

  static SteppedStore on(Stores store, String url) {
    return new SteppedStore(Stores.settings(url), backend(store)::openStore);
  }

  /** Time passes by itself, and the store takes the paths that it does in production. */
  static SteppedStore withServersClock(Stores store, String url) {
    return new SteppedStore(
        Stores.settings(url), (context, clock) -> backend(store).openStore(context, null));
  }

  private static StoreBackend backend(Stores store) {
    return switch (store) {
      case SQLITE -> new SqliteBackend();
      case POSTGRES -> new PostgresBackend();
      case REDIS -> new RedisBackend();
    };
  }

  Instant now() {
    return Instant.EPOCH.plus(Micros.duration(clock.get()));
  }

  void advance(Duration time) {
    clock.addAndGet(Micros.of(time));
    engine.promoter.promoteAll();
  }

  /** Ids count from 1. */
  long lastId() {
    return lastId;
  }

  void push(List<? extends Job> jobs, JobOptions options) {
    accept(
        jobs.stream()
            .map(job -> new NewJob(nextId(), engine.repository.codec.encode(job, options)))
            .toList());
  }

  @Override
  public long nextId() {
    return ++lastId;
  }

  @Override
  public void accept(List<NewJob> jobs) {
    engine.pushWriter.write(jobs);
  }

  RecurringJobs schedules(RecurringJob... recurring) {
    return engine.recurringJobs(enqueuer, 1, List.of(recurring));
  }

  List<String> keyNames(String prefix) {
    return store.reader().keys(prefix, "", 1000).stream().map(KeyRecord::name).toList();
  }

  /** Runs the oldest held jobs, then writes their outcomes and claims more in one step. */
  @CanIgnoreReturnValue
  List<Long> runAndClaim(int toRun, String queue, int toClaim) {
    List<ClaimedJob> ended = List.copyOf(held.subList(0, Math.min(toRun, held.size())));
    // One that was cancelled while it was held never starts.
    abandoned.addAll(ended);
    ended.forEach(claim -> engine.executor.run(claim, attempt -> abandoned.remove(claim)));
    ended.forEach(claim -> ran.add(claim.row.id()));
    List<ClaimedJob> claims =
        complete(
            ended, toClaim == 0 || readyQueues.isPaused(queue) ? Map.of() : Map.of(queue, toClaim));
    return claims.stream().map(claim -> claim.row.id()).toList();
  }

  /** Ends the oldest held job without running it. */
  void abandon(Outcome outcome) {
    if (!held.isEmpty()) {
      held.get(0).setOutcome(outcome);
      abandoned.add(held.get(0));
      complete(List.of(held.get(0)), Map.of());
    }
  }

  @CanIgnoreReturnValue
  private List<ClaimedJob> complete(List<ClaimedJob> ended, Map<String, Integer> shares) {
    List<ClaimedJob> claims = engine.claimer.completeAndClaim(ended, shares, 1);
    held.removeAll(ended);
    held.addAll(claims);
    return claims;
  }

  @Override
  public void stopCancelled(JobRow row) {
    held.forEach(claim -> claim.cancelIfHolds(row));
  }

  @Override
  public boolean takesPendingWork() {
    return leavesPendingWork;
  }

  JobPruner pruning() {
    return new JobPruner(engine.repository, settings);
  }

  /** Prunes all that has ended by the real clock, beside a running queue on the same store. */
  void pruneToThePresent() {
    clock.set(Micros.of(Instant.now().plusMillis(10)));
    Properties brief = new Properties();
    brief.setProperty("siding.keep-succeeded", "1ms");
    brief.setProperty("siding.push-timeout", "1ms");
    // A parent goes a round after its last child.
    for (int round = 0; round < 2; round++) {
      JobPruner pruner = new JobPruner(engine.repository, SettingsSources.only(brief));
      while (pruner.step()) {}
    }
  }

  @Override
  public void onJobAvailable(String queue, long due) {
    readyQueues.onJobAvailable(queue, due);
  }

  @Override
  public void onChange() {
    engine.claimer.refresh();
  }

  @Override
  public void close() {
    if (store instanceof SharedStore shared) {
      shared.close();
    }
  }
}

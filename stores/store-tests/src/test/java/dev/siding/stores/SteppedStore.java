package dev.siding.stores;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.internal.Failures;
import dev.siding.internal.Intake;
import dev.siding.internal.Recurring;
import dev.siding.internal.Settings;
import dev.siding.internal.SettingsSources;
import dev.siding.internal.Setup;
import dev.siding.internal.engine.Admin;
import dev.siding.internal.engine.Agenda;
import dev.siding.internal.engine.Claim;
import dev.siding.internal.engine.Crews;
import dev.siding.internal.engine.Draft;
import dev.siding.internal.engine.Driver;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.engine.Gathering;
import dev.siding.internal.engine.Outcome;
import dev.siding.internal.engine.Pruning;
import dev.siding.internal.engine.Runner;
import dev.siding.internal.engine.Schedules;
import dev.siding.internal.jdbc.JdbcBackend;
import dev.siding.internal.json.JsonCodec;
import dev.siding.internal.memory.MemoryStore;
import dev.siding.internal.redis.RedisBackend;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Store;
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
final class SteppedStore implements Driver, Store.Listener, Gathering.Doorway, AutoCloseable {
  final Engine engine;
  final QueueAdmin admin;

  /** Claims whose outcomes are not yet written, oldest first. */
  final List<Claim> held = new ArrayList<>();

  /** The id of each job that was run, once for each run. */
  final List<Long> ran = new ArrayList<>();

  /** The claims that ended with no run. */
  final Set<Claim> abandoned = new HashSet<>();

  /** Whether to leave what one transaction cannot do, as a process that dies would. */
  boolean leavesPendingWork;

  private final AtomicLong clock = new AtomicLong(Micros.of(Instant.parse("2030-01-01T00:00:00Z")));
  private final Agenda agenda = new Agenda(Crews.SINGLE);
  private final Settings settings;
  private final Store store;
  private long lastId;

  private SteppedStore(Properties properties, BiFunction<Setup, LongSupplier, Store> open) {
    settings = SettingsSources.only(properties);
    Setup setup = Setup.of(settings);
    store = open.apply(setup, clock::get);
    Queue noPushes =
        job -> {
          throw new AssertionError("A stepped job pushed " + job);
        };
    engine =
        new Engine(
            store,
            new JsonCodec(settings),
            new Runner(noPushes, setup, new Failures(failure -> {})),
            this);
    admin = new Admin(engine);
    store.listen(this);
  }

  static SteppedStore inMemory() {
    return new SteppedStore(
        new Properties(), (setup, clock) -> new MemoryStore(clock, () -> 0, () -> {}));
  }

  static SteppedStore on(Stores store, String url) {
    return new SteppedStore(
        Stores.settings(url),
        switch (store) {
          case SQLITE -> new JdbcBackend.OnSqlite()::openStore;
          case POSTGRES -> new JdbcBackend.OnPostgres()::openStore;
          case REDIS -> new RedisBackend()::openStore;
        });
  }

  Instant now() {
    return Instant.EPOCH.plus(Micros.duration(clock.get()));
  }

  void advance(Duration time) {
    clock.addAndGet(Micros.of(time));
    engine.promoteAllDue(agenda);
  }

  /** Ids count from 1. */
  long lastId() {
    return lastId;
  }

  void push(List<? extends Job> jobs, JobOptions options) {
    write(jobs.stream().map(job -> draft(job, options)).toList());
  }

  @Override
  public Draft draft(Job job, JobOptions options) {
    return new Draft(++lastId, engine.encode(job, options));
  }

  @Override
  public void write(List<Draft> drafts) {
    engine.push(drafts);
  }

  Gathering gather() {
    return new Gathering(engine, new Intake(List.of()), this);
  }

  Schedules schedules(Recurring... recurring) {
    return new Schedules(
        engine, 1, List.of(recurring), (job, writer) -> writer.accept(draft(job, job.options())));
  }

  List<String> keyNames(String prefix) {
    return store.catalog().keys(prefix, "", 1000).stream().map(Key::name).toList();
  }

  /** Runs the oldest held jobs, then writes their outcomes and claims more in one step. */
  @CanIgnoreReturnValue
  List<Long> exchange(int toRun, String queue, int toClaim) {
    List<Claim> ended = List.copyOf(held.subList(0, Math.min(toRun, held.size())));
    // One that was cancelled while it was held never starts.
    abandoned.addAll(ended);
    ended.forEach(claim -> claim.run(engine, attempt -> abandoned.remove(claim)));
    ended.forEach(claim -> ran.add(claim.row.id()));
    List<Claim> claims =
        settle(ended, toClaim == 0 || agenda.isPaused(queue) ? Map.of() : Map.of(queue, toClaim));
    return claims.stream().map(claim -> claim.row.id()).toList();
  }

  /** Ends the oldest held job without running it. */
  void abandon(Outcome outcome) {
    if (!held.isEmpty()) {
      held.get(0).settleAs(outcome);
      abandoned.add(held.get(0));
      settle(List.of(held.get(0)), Map.of());
    }
  }

  @CanIgnoreReturnValue
  private List<Claim> settle(List<Claim> ended, Map<String, Integer> shares) {
    List<Claim> claims = engine.exchange(ended, shares, 1, agenda);
    held.removeAll(ended);
    held.addAll(claims);
    return claims;
  }

  @Override
  public void stopCancelled(Row row) {
    held.forEach(claim -> claim.cancelIfHolds(row));
  }

  @Override
  public boolean takesPendingWork() {
    return leavesPendingWork;
  }

  Pruning pruning() {
    return new Pruning(engine, settings);
  }

  /** Prunes all that has ended by the real clock, beside a running queue on the same store. */
  void pruneToThePresent() {
    clock.set(Micros.of(Instant.now().plusMillis(10)));
    Properties brief = new Properties();
    brief.setProperty("siding.keep-succeeded", "1ms");
    brief.setProperty("siding.push-timeout", "1ms");
    // A parent goes a round after its last child.
    for (int round = 0; round < 2; round++) {
      Pruning pruning = new Pruning(engine, SettingsSources.only(brief));
      while (pruning.step()) {}
    }
  }

  @Override
  public void heard(String queue, long due) {
    agenda.heard(queue, due);
  }

  @Override
  public void heardOfChange() {
    engine.survey(agenda);
  }

  @Override
  public void close() {
    if (store instanceof SharedStore shared) {
      shared.close();
    }
  }
}

package dev.siding.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.QueueAdmin;
import dev.siding.admin.Activity;
import dev.siding.admin.BatchInfo;
import dev.siding.admin.DeadGroups;
import dev.siding.admin.JobFilter;
import dev.siding.admin.JobPage;
import dev.siding.admin.KeyInfo;
import dev.siding.admin.QueueInfo;
import dev.siding.admin.ScheduleInfo;
import dev.siding.admin.WorkerInfo;
import dev.siding.internal.Limits;
import dev.siding.internal.Text;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** {@link QueueAdmin} for every queue that has an engine. */
public class Admin implements QueueAdmin {
  private final Engine engine;

  public Admin(Engine engine) {
    this.engine = engine;
  }

  public final void addObserver(Observer observer) {
    engine.runner.add(observer);
  }

  public final void removeObserver(Observer observer) {
    engine.runner.remove(observer);
  }

  public final Census census() {
    return Census.of(engine);
  }

  public final boolean isStoreWritable() {
    return !(engine.store instanceof SharedStore shared) || shared.isWritable();
  }

  public final boolean isClosing() {
    return engine.runner.closing;
  }

  @Override
  public long count(JobState state) {
    return engine.look().count(requireNonNull(state, "state"));
  }

  @Override
  public List<QueueInfo> queues() {
    return new Depths(engine.look()).queues();
  }

  @Override
  public JobPage list(JobFilter filter) {
    return listing().page(filter);
  }

  private Listing listing() {
    return new Listing(engine);
  }

  @Override
  public Optional<JobInfo> info(String id) {
    return row(id)
        .map(row -> new Listing(engine, engine.store.catalog()).infos(List.of(row)).get(0));
  }

  @Override
  public String why(String id) {
    return row(id)
        .map(new Why(engine.store.catalog(), engine.store instanceof SharedStore)::of)
        .orElse("There is no job " + Text.printable(id) + "; it may have ended and been pruned.");
  }

  private Optional<Row> row(String id) {
    return Ids.parse(id).flatMap(engine.look()::find);
  }

  @Override
  public boolean retry(String id) {
    return steer(id, Steering::retry);
  }

  @Override
  public boolean cancel(String id) {
    return steer(id, Steering::cancel);
  }

  @Override
  public boolean delete(String id) {
    return steer(id, Steering::delete);
  }

  private boolean steer(String id, BiFunction<Steering, List<Long>, List<Row>> change) {
    engine.driver.beforeLook();
    return Ids.parse(id)
        .filter(parsed -> !change.apply(new Steering(engine), List.of(parsed)).isEmpty())
        .isPresent();
  }

  @Override
  public void pause(String queue) {
    Pauses.set(engine, queue, true);
  }

  @Override
  public void resume(String queue) {
    Pauses.set(engine, queue, false);
  }

  @Override
  public long retryAll(JobFilter filter, LongConsumer progress) {
    return steerAll(filter, progress, Selection::parentsFirst, Steering::retry);
  }

  @Override
  public long cancelAll(JobFilter filter, LongConsumer progress) {
    return steerAll(filter, progress, Selection::childrenFirst, Steering::cancel);
  }

  @Override
  public long deleteAll(JobFilter filter, LongConsumer progress) {
    return steerAll(filter, progress, Selection::childrenFirst, Steering::delete);
  }

  private long steerAll(
      JobFilter filter,
      LongConsumer progress,
      Function<Selection, Iterable<List<Long>>> order,
      BiFunction<Steering, List<Long>, List<Row>> change) {
    // A job may have moved on since it was listed, and is then no longer one that was meant.
    Steering steering = new Steering(engine, row -> Listing.matches(row, filter));
    long total = 0;
    // Listed first, since each change may bring other jobs into the filter.
    for (List<Long> ids : order.apply(new Selection(listing(), filter))) {
      total += change.apply(steering, ids).size();
      progress.accept(total);
    }
    return total;
  }

  @Override
  public DeadGroups deadGroups() {
    return new Overview(engine).deadGroups();
  }

  @Override
  public List<String> trouble() {
    return new Trouble(engine).causes();
  }

  @Override
  public List<Activity> activity(Duration window) {
    return engine.activity.read(Limits.notNegative(window, "A window"));
  }

  @Override
  public List<WorkerInfo> workers() {
    return new Overview(engine).workers();
  }

  @Override
  public List<ScheduleInfo> schedules() {
    return new Overview(engine).schedules();
  }

  @Override
  public boolean runNow(String schedule) {
    return Schedules.request(engine, Limits.name(schedule, "A schedule's name"));
  }

  @Override
  public List<BatchInfo> batches() {
    return new Overview(engine).batches();
  }

  @Override
  public List<KeyInfo> busyKeys() {
    return new Overview(engine).busyKeys();
  }
}

package dev.siding.internal.admin;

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
import dev.siding.internal.dispatch.QueuePauses;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.execution.Observer;
import dev.siding.internal.lifecycle.Ids;
import dev.siding.internal.recurring.RecurringJobs;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.support.Text;
import dev.siding.internal.support.Validation;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** {@link QueueAdmin} for every queue that has an engine. */
public class EngineAdmin implements QueueAdmin {
  private final Engine engine;

  public EngineAdmin(Engine engine) {
    this.engine = engine;
  }

  public final void addObserver(Observer observer) {
    engine.config.add(observer);
  }

  public final void removeObserver(Observer observer) {
    engine.config.remove(observer);
  }

  public final Census census() {
    return Census.of(engine);
  }

  public final boolean isStoreWritable() {
    return !(engine.store instanceof SharedStore shared) || shared.isWritable();
  }

  @Override
  public final boolean isClosing() {
    return engine.config.closing;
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

  private JobSearch listing() {
    return new JobSearch(engine);
  }

  @Override
  public Optional<JobInfo> info(String id) {
    return row(id)
        .map(row -> new JobSearch(engine, engine.store.reader()).infos(List.of(row)).get(0));
  }

  @Override
  public String why(String id) {
    return row(id)
        .map(new JobExplainer(engine.store.reader(), engine.store instanceof SharedStore)::of)
        .orElse("There is no job " + Text.printable(id) + "; it may have ended and been pruned.");
  }

  private Optional<JobRow> row(String id) {
    return Ids.parse(id).flatMap(engine.look()::find);
  }

  @Override
  public boolean retry(String id) {
    return steer(id, JobCommands::retry);
  }

  @Override
  public boolean cancel(String id) {
    return steer(id, JobCommands::cancel);
  }

  @Override
  public boolean delete(String id) {
    return steer(id, JobCommands::delete);
  }

  private boolean steer(String id, BiFunction<JobCommands, List<Long>, List<JobRow>> change) {
    engine.hooks.beforeRead();
    return Ids.parse(id)
        .filter(parsed -> !change.apply(new JobCommands(engine), List.of(parsed)).isEmpty())
        .isPresent();
  }

  @Override
  public void pause(String queue) {
    QueuePauses.set(engine, queue, true);
  }

  @Override
  public void resume(String queue) {
    QueuePauses.set(engine, queue, false);
  }

  @Override
  public long retryAll(JobFilter filter, LongConsumer progress) {
    return steerAll(filter, progress, Selection::parentsFirst, JobCommands::retry);
  }

  @Override
  public long cancelAll(JobFilter filter, LongConsumer progress) {
    return steerAll(filter, progress, Selection::childrenFirst, JobCommands::cancel);
  }

  @Override
  public long deleteAll(JobFilter filter, LongConsumer progress) {
    return steerAll(filter, progress, Selection::childrenFirst, JobCommands::delete);
  }

  private long steerAll(
      JobFilter filter,
      LongConsumer progress,
      Function<Selection, Iterable<List<Long>>> order,
      BiFunction<JobCommands, List<Long>, List<JobRow>> change) {
    // A job may have moved on since it was listed, and is then no longer one that was meant.
    JobCommands commands = new JobCommands(engine, row -> JobSearch.matches(row, filter));
    long total = 0;
    // Listed first, since each change may bring other jobs into the filter.
    for (List<Long> ids : order.apply(new Selection(listing(), filter))) {
      total += change.apply(commands, ids).size();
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
    return new Diagnostics(engine).causes();
  }

  @Override
  public List<Activity> activity(Duration window) {
    return engine.activity.read(Validation.notNegative(window, "A window"));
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
    return RecurringJobs.request(engine, Validation.name(schedule, "A schedule's name"));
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

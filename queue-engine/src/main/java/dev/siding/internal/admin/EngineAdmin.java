package dev.siding.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.siding.Batch;
import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobListener;
import dev.siding.JobState;
import dev.siding.QueueAdmin;
import dev.siding.admin.Activity;
import dev.siding.admin.Backlog;
import dev.siding.admin.BatchInfo;
import dev.siding.admin.DeadGroups;
import dev.siding.admin.JobFilter;
import dev.siding.admin.JobPage;
import dev.siding.admin.KeyInfo;
import dev.siding.admin.QueueInfo;
import dev.siding.admin.ScheduleInfo;
import dev.siding.admin.WorkerInfo;
import dev.siding.internal.coordination.PendingWork;
import dev.siding.internal.coordination.batches.BatchHandle;
import dev.siding.internal.dispatch.QueuePauses;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.execution.ActivityLog;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.lifecycle.Ids;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.Tombstones;
import dev.siding.internal.recurring.RecurringJobs;
import dev.siding.internal.store.JobRow;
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
  private final JobRepository repository;
  private final ExecutionConfig config;
  private final ActivityLog activity;
  private final DispatcherHooks hooks;
  private final JobCommands commands;

  public EngineAdmin(
      JobRepository repository,
      ExecutionConfig config,
      PendingWork pendingWork,
      ActivityLog activity,
      DispatcherHooks hooks,
      Duration keyTimeout) {
    this.repository = repository;
    this.config = config;
    this.activity = activity;
    this.hooks = hooks;
    this.commands = new JobCommands(repository, pendingWork, hooks, keyTimeout, row -> true);
  }

  /** For a subclass that changes some of what another does. */
  protected EngineAdmin(EngineAdmin other) {
    this(
        other.repository,
        other.config,
        other.commands.pendingWork(),
        other.activity,
        other.hooks,
        other.commands.keyTimeout());
  }

  public final JobHandle handle(NewJob job) {
    return new EngineHandle(repository, commands, job);
  }

  /** As {@link dev.siding.Queue#find}. */
  public final Optional<JobHandle> find(String id) {
    return row(id)
        .or(() -> Ids.parse(id).flatMap(this::findOnceCommitted))
        .map(
            row -> {
              NewJob found = new NewJob(row.id(), row.spec());
              found.markCommitted();
              return handle(found);
            });
  }

  /** Whoever is told that a push with an unknown outcome is absent will push it again. */
  private Optional<JobRow> findOnceCommitted(long id) {
    if (!Tombstones.read(repository.reader()::findKeys, List.of(id)).isEmpty()) {
      return Optional.empty();
    }
    repository.store.awaitPush(id);
    return repository.reader().find(id);
  }

  /** As {@link dev.siding.Queue#findBatch}. */
  public final Optional<Batch> findBatch(String id) {
    return BatchHandle.find(repository, id);
  }

  @Override
  public void addListener(JobListener listener) {
    config.listeners.add(listener);
  }

  @Override
  public void removeListener(JobListener listener) {
    config.listeners.remove(listener);
  }

  @Override
  public Backlog backlog() {
    return new QueueStats(repository.reader()).backlog(repository.policy.mostCounted(), hooks);
  }

  @Override
  public boolean isWritable() {
    return repository.store.isWritable();
  }

  @Override
  public boolean isClosing() {
    return config.closing;
  }

  @Override
  public long count(JobState state) {
    return repository.readerOfAll().count(requireNonNull(state, "state"));
  }

  @Override
  public List<QueueInfo> queues() {
    return new QueueStats(repository.readerOfAll()).queues();
  }

  @Override
  public JobPage list(JobFilter filter) {
    return search().page(filter);
  }

  private JobSearch search() {
    return new JobSearch(repository);
  }

  @Override
  public Optional<JobInfo> info(String id) {
    return row(id)
        .map(row -> new JobSearch(repository, repository.reader()).infos(List.of(row)).get(0));
  }

  @Override
  public String why(String id) {
    return row(id)
        .map(row -> JobExplainer.explain(repository, row))
        .orElse("There is no job " + Text.printable(id) + "; it may have ended and been pruned.");
  }

  private Optional<JobRow> row(String id) {
    return Ids.parse(id).flatMap(repository.readerOfAll()::find);
  }

  @Override
  public boolean retry(String id) {
    return change(id, JobCommands::retry);
  }

  @Override
  public boolean cancel(String id) {
    return change(id, JobCommands::cancel);
  }

  @Override
  public boolean delete(String id) {
    return change(id, JobCommands::delete);
  }

  private boolean change(String id, BiFunction<JobCommands, List<Long>, List<JobRow>> change) {
    hooks.beforeRead();
    return Ids.parse(id)
        .filter(parsed -> !change.apply(commands, List.of(parsed)).isEmpty())
        .isPresent();
  }

  @Override
  public void pause(String queue) {
    QueuePauses.set(repository, queue, true);
  }

  @Override
  public void resume(String queue) {
    QueuePauses.set(repository, queue, false);
  }

  @Override
  public long retryAll(JobFilter filter, LongConsumer progress) {
    return changeAll(filter, progress, Selection::parentsFirst, JobCommands::retry);
  }

  @Override
  public long cancelAll(JobFilter filter, LongConsumer progress) {
    return changeAll(filter, progress, Selection::childrenFirst, JobCommands::cancel);
  }

  @Override
  public long deleteAll(JobFilter filter, LongConsumer progress) {
    return changeAll(filter, progress, Selection::childrenFirst, JobCommands::delete);
  }

  private long changeAll(
      JobFilter filter,
      LongConsumer progress,
      Function<Selection, Iterable<List<Long>>> order,
      BiFunction<JobCommands, List<Long>, List<JobRow>> change) {
    // A job may have moved on since it was listed, and is then no longer one that was meant.
    JobCommands matching = commands.where(row -> JobSearch.matches(row, filter));
    long total = 0;
    // Listed first, since each change may bring other jobs into the filter.
    for (List<Long> ids : order.apply(new Selection(search(), filter))) {
      total += change.apply(matching, ids).size();
      progress.accept(total);
    }
    return total;
  }

  @Override
  public DeadGroups deadGroups() {
    return new Overview(repository).deadGroups();
  }

  @Override
  public List<String> trouble() {
    return new Diagnostics(repository).causes();
  }

  @Override
  public List<Activity> activity(Duration window) {
    return activity.read(Validation.notNegative(window, "A window"));
  }

  @Override
  public List<WorkerInfo> workers() {
    return new Overview(repository).workers(hooks.localWorkers());
  }

  @Override
  public List<ScheduleInfo> schedules() {
    return new Overview(repository).schedules();
  }

  @Override
  public boolean runNow(String schedule) {
    return RecurringJobs.request(repository, Validation.name(schedule, "A schedule's name"));
  }

  @Override
  public List<BatchInfo> batches() {
    return new Overview(repository).batches();
  }

  @Override
  public List<KeyInfo> busyKeys() {
    return new Overview(repository).busyKeys();
  }
}

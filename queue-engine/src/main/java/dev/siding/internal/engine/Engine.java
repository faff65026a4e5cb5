package dev.siding.internal.engine;

import dev.siding.internal.admin.DispatcherHooks;
import dev.siding.internal.admin.EngineAdmin;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.config.Setting;
import dev.siding.internal.coordination.Coordination;
import dev.siding.internal.coordination.PendingWork;
import dev.siding.internal.dispatch.DueJobPromoter;
import dev.siding.internal.dispatch.JobClaimer;
import dev.siding.internal.dispatch.ReadyQueues;
import dev.siding.internal.dispatch.WorkerAllocation;
import dev.siding.internal.enqueue.Enqueuer;
import dev.siding.internal.enqueue.PushTarget;
import dev.siding.internal.enqueue.PushWriter;
import dev.siding.internal.execution.ActivityLog;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.execution.JobExecutor;
import dev.siding.internal.execution.OutcomeWriter;
import dev.siding.internal.lifecycle.BackendPolicy;
import dev.siding.internal.lifecycle.History;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.StoredHistory;
import dev.siding.internal.maintenance.MemoryPruner;
import dev.siding.internal.recurring.RecurringJobs;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.memory.MemoryStore;
import dev.siding.spi.BackendContext;
import dev.siding.spi.RecurringJob;
import java.util.List;

/** Wires the engine's parts for one queue. It has no logic, and none of them knows it. */
public final class Engine {
  public final JobRepository repository;
  public final ExecutionConfig config;
  public final PendingWork pendingWork;
  public final ActivityLog activity;
  public final JobExecutor executor;
  public final OutcomeWriter outcomes;
  public final ReadyQueues readyQueues;
  public final JobClaimer claimer;
  public final DueJobPromoter promoter;
  public final PushInterceptors interceptors;
  public final PushWriter pushWriter;
  public final EngineAdmin admin;

  private Engine(
      Store store,
      Codec codec,
      BackendPolicy policy,
      History history,
      BackendContext context,
      ExecutionConfig config,
      WorkerAllocation allocation,
      DispatcherHooks hooks) {
    this.config = config;
    repository =
        new JobRepository(
            store, codec, policy, history, Coordination::new, hooks::beforeRead, this::onDeferred);
    pendingWork = new PendingWork(repository, hooks::takesPendingWork);
    activity = new ActivityLog(repository);
    executor = new JobExecutor(repository, config);
    outcomes = new OutcomeWriter(repository, activity);
    readyQueues = new ReadyQueues(allocation);
    claimer = new JobClaimer(repository, outcomes, readyQueues);
    promoter = new DueJobPromoter(repository, readyQueues, claimer);
    interceptors = new PushInterceptors(context);
    pushWriter = new PushWriter(repository, config);
    admin =
        new EngineAdmin(
            repository,
            config,
            pendingWork,
            activity,
            hooks,
            Setting.storeTimeout(context.settings()));
  }

  public static Engine inMemory(
      MemoryStore store,
      Codec codec,
      BackendPolicy policy,
      BackendContext context,
      ExecutionConfig config,
      WorkerAllocation allocation,
      DispatcherHooks hooks) {
    return new Engine(
        store, codec, policy, new MemoryPruner(store), context, config, allocation, hooks);
  }

  public static Engine stored(
      SharedStore store,
      Codec codec,
      BackendContext context,
      ExecutionConfig config,
      WorkerAllocation allocation,
      DispatcherHooks hooks) {
    return new Engine(
        store,
        codec,
        BackendPolicy.STORED,
        new StoredHistory(),
        context,
        config,
        allocation,
        hooks);
  }

  private void onDeferred(List<KeyRecord> pieces) {
    pendingWork.schedule(pieces);
  }

  public Enqueuer enqueuer(PushTarget target) {
    return new Enqueuer(repository, interceptors, admin::handle, target);
  }

  /** Later processes must have higher numbers. */
  public RecurringJobs recurringJobs(Enqueuer enqueuer, long process, List<RecurringJob> declared) {
    return new RecurringJobs(repository, config, pushWriter, enqueuer, process, declared);
  }
}

package dev.siding.internal.engine;

import dev.siding.Job;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.admin.JobFilter;
import dev.siding.internal.admin.JobSearch;
import dev.siding.internal.bootstrap.BackendResolver;
import dev.siding.internal.config.Setting;
import dev.siding.internal.dispatch.WorkerAllocation;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.StoreBackend;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.store.Unreadable;
import dev.siding.spi.BackendContext;
import dev.siding.spi.Settings;
import java.util.EnumSet;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.BiConsumer;

/** A shared store as a tool sees it: with no workers, and none of the application's classes. */
public final class AdminClient implements AutoCloseable, Store.Listener {
  private static final Set<JobState> MAY_YET_RUN =
      EnumSet.of(JobState.SCHEDULED, JobState.BLOCKED, JobState.READY, JobState.RUNNING);

  private final SharedStore store;
  private final JobRepository repository;
  private final QueueAdmin admin;

  private AdminClient(SharedStore store, BackendContext context) {
    Codec codec =
        ServiceLoader.load(Codec.Factory.class, Codec.class.getClassLoader())
            .findFirst()
            .orElseThrow()
            .create(context.settings());
    Queue none =
        job -> {
          throw new PushException("A tool pushes no jobs.");
        };
    this.store = store;
    Engine engine =
        Engine.stored(
            store,
            codec,
            context,
            new ExecutionConfig(none, context),
            WorkerAllocation.SINGLE,
            row -> {});
    this.repository = engine.repository;
    this.admin = engine.admin;
    repository.listen(this);
  }

  /**
   * Changes nothing in the store. Job classes, if any are wanted, come from this thread's context
   * class loader.
   */
  public static AdminClient open(Settings settings) {
    BackendContext context = BackendContext.of(settings);
    return new AdminClient(backend(settings).openExisting(context), context);
  }

  /** The backend that the settings choose, which must be a stored one. */
  public static StoreBackend backend(Settings settings) {
    if (BackendResolver.chosen(BackendContext.of(settings)) instanceof StoreBackend stored) {
      return stored;
    }
    throw settings.invalid(
        Setting.BACKEND,
        "keeps jobs inside the application's process, where no tool can reach them. Choose a stored"
            + " backend, or mount the dashboard in the application");
  }

  public QueueAdmin admin() {
    return admin;
  }

  /**
   * Reads every job that may yet run, in bounded memory.
   *
   * @param each is given a job's id, and why it cannot be read if it cannot
   */
  public void check(BiConsumer<String, Optional<Unreadable>> each) {
    StoreReader reader = store.reader();
    for (JobState state : MAY_YET_RUN) {
      new JobSearch(repository)
          .scan(
              JobFilter.in(state),
              rows -> {
                for (JobRow row : rows) {
                  Job job = repository.codec.decode(row.spec());
                  if (job instanceof Unreadable unreadable && !unreadable.classMissing()) {
                    // A list cuts long payloads short.
                    job =
                        reader
                            .find(row.id())
                            .map(whole -> repository.codec.decode(whole.spec()))
                            .orElse(null);
                  }
                  each.accept(
                      Long.toString(row.id()),
                      job instanceof Unreadable unreadable
                          ? Optional.of(unreadable)
                          : Optional.empty());
                }
              });
    }
  }

  @Override
  public void onJobAvailable(String queue, long due) {
    onChange();
  }

  @Override
  public void onChange() {
    try {
      if (store.traits().publishes()) {
        store.publish("");
      }
    } catch (StoreException e) {
      // Workers poll as well.
    }
  }

  @Override
  public void close() {
    store.close();
  }
}

package dev.siding.internal.engine;

import dev.siding.Job;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.admin.JobFilter;
import dev.siding.internal.Backends;
import dev.siding.internal.Setting;
import dev.siding.internal.Settings;
import dev.siding.internal.Setup;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.StoreBackend;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.Unreadable;
import java.util.EnumSet;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.BiConsumer;

/** A shared store as a tool sees it: with no workers, and none of the application's classes. */
public final class Console implements AutoCloseable, Store.Listener {
  private static final Set<JobState> MAY_YET_RUN =
      EnumSet.of(JobState.SCHEDULED, JobState.BLOCKED, JobState.READY, JobState.RUNNING);

  private final SharedStore store;
  private final Engine engine;

  private Console(SharedStore store, Setup setup) {
    Codec codec =
        ServiceLoader.load(Codec.Factory.class, Codec.class.getClassLoader())
            .findFirst()
            .orElseThrow()
            .create(setup.settings());
    Queue none =
        job -> {
          throw new PushException("A tool pushes no jobs.");
        };
    this.store = store;
    this.engine = new Engine(store, codec, new Runner(none, setup), row -> {});
    store.listen(this);
  }

  /**
   * Changes nothing in the store. Job classes, if any are wanted, come from this thread's context
   * class loader.
   */
  public static Console open(Settings settings) {
    Setup setup = Setup.of(settings);
    return new Console(backend(settings).openExisting(setup), setup);
  }

  /** The backend that the settings choose, which must be a stored one. */
  public static StoreBackend backend(Settings settings) {
    if (Backends.chosen(Setup.of(settings)) instanceof StoreBackend stored) {
      return stored;
    }
    throw settings.invalid(
        Setting.BACKEND,
        "keeps jobs inside the application's process, where no tool can reach them. Choose a stored"
            + " backend, or mount the dashboard in the application");
  }

  public QueueAdmin admin() {
    return new Admin(engine);
  }

  /**
   * Reads every job that may yet run, in bounded memory.
   *
   * @param each is given a job's id, and why it cannot be read if it cannot
   */
  public void check(BiConsumer<String, Optional<Unreadable>> each) {
    Catalog catalog = store.catalog();
    for (JobState state : MAY_YET_RUN) {
      new Listing(engine)
          .scan(
              JobFilter.in(state),
              rows -> {
                for (Row row : rows) {
                  Job job = engine.decode(row.spec());
                  if (job instanceof Unreadable unreadable && !unreadable.classMissing()) {
                    // A list cuts long payloads short.
                    job =
                        catalog
                            .find(row.id())
                            .map(whole -> engine.decode(whole.spec()))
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
  public void heard(String queue, long due) {
    heardOfChange();
  }

  @Override
  public void heardOfChange() {
    try {
      if (store.publishes()) {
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

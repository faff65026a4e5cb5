package dev.siding;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.bootstrap.BackendResolver;
import dev.siding.internal.bootstrap.SharedQueue;
import dev.siding.internal.config.ScheduleSettings;
import dev.siding.internal.config.Setting;
import dev.siding.internal.config.SettingsSources;
import dev.siding.spi.BackendContext;
import dev.siding.spi.RecurringJob;
import dev.siding.spi.Services;
import dev.siding.spi.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ThreadFactory;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Makes the queue that the settings choose. */
public final class Queues {
  private Queues() {}

  /**
   * A new queue, set up by the file that {@code siding.config} names, else by {@code
   * siding.properties} on the class path or in the working directory. Environment variables
   * override the file, and system properties override both.
   *
   * @throws QueueException if a setting is wrong
   */
  public static Queue load() {
    return builder().build();
  }

  /** As {@link #load()}, from this file. */
  public static Queue load(Path file) {
    return builder().open(SettingsSources.withFile(file));
  }

  /** A new queue, set up by these properties alone. Keys outside {@code siding.} are ignored. */
  public static Queue load(Properties properties) {
    return builder().properties(properties).build();
  }

  /** The process's one queue. It is {@linkplain #load() loaded} on first use unless it was set. */
  public static Queue shared() {
    return SharedQueue.get(Queues::load);
  }

  /** Makes this the shared queue. The one it replaces is not closed. */
  public static void setShared(Queue queue) {
    SharedQueue.swap(requireNonNull(queue, "queue"));
  }

  /** For a queue that is set up in code. */
  public static Builder builder() {
    return new Builder();
  }

  /** Collects what a queue is made from. */
  public static final class Builder {
    private final Services services = new Services();
    private final List<PushInterceptor> pushInterceptors = new ArrayList<>();
    private final List<RunInterceptor> runInterceptors = new ArrayList<>();
    private final List<JobListener> listeners = new ArrayList<>();
    private final List<RecurringJob> schedules = new ArrayList<>();
    private final Map<String, Settings.Entry> overrides = new LinkedHashMap<>();
    private @Nullable Settings settings;
    private @Nullable DataSource dataSource;
    private @Nullable ErrorHandler errorHandler;
    private @Nullable ThreadFactory threadFactory;

    private Builder() {}

    /** Takes the settings from these properties alone, instead of as {@link #load()} does. */
    @CanIgnoreReturnValue
    public Builder properties(Properties properties) {
      settings = SettingsSources.only(properties);
      return this;
    }

    /** Overrides {@code siding.backend}, from whatever source. {@link #build} checks it. */
    @CanIgnoreReturnValue
    public Builder backend(String backend) {
      return override(Setting.BACKEND, "backend", backend);
    }

    /** Overrides {@code siding.url}, from whatever source. {@link #build} checks it. */
    @CanIgnoreReturnValue
    public Builder url(String url) {
      return override(Setting.URL, "url", url);
    }

    /** Overrides {@code siding.workers}, from whatever source. {@link #build} checks it. */
    @CanIgnoreReturnValue
    public Builder workers(int workers) {
      return override(Setting.WORKERS, "workers", Integer.toString(workers));
    }

    @CanIgnoreReturnValue
    private Builder override(Setting<?> setting, String method, String value) {
      String where = "Queues.Builder." + method + "(...)";
      overrides.put(
          setting.key(), new Settings.Entry(requireNonNull(value, method).strip(), where));
      return this;
    }

    /** Keeps jobs in this database, instead of at {@code siding.url}. Siding never closes it. */
    @CanIgnoreReturnValue
    public Builder dataSource(DataSource source) {
      dataSource = requireNonNull(source, "source");
      return this;
    }

    /** Sends failures here instead of to the log. It overrides {@code siding.error-handler}. */
    @CanIgnoreReturnValue
    public Builder errorHandler(ErrorHandler handler) {
      errorHandler = requireNonNull(handler, "handler");
      return this;
    }

    /** Offers an object to jobs, through {@link JobContext#service}. All workers share it. */
    @CanIgnoreReturnValue
    public <T> Builder service(Class<T> type, T service) {
      services.put(type, service);
      return this;
    }

    /** Wraps every push. The first one added is outermost. */
    @CanIgnoreReturnValue
    public Builder aroundPush(PushInterceptor interceptor) {
      pushInterceptors.add(requireNonNull(interceptor, "interceptor"));
      return this;
    }

    /** Wraps every attempt. The first one added is outermost. */
    @CanIgnoreReturnValue
    public Builder aroundRun(RunInterceptor interceptor) {
      runInterceptors.add(requireNonNull(interceptor, "interceptor"));
      return this;
    }

    /** Tells the listener of each push, start and outcome in this process. */
    @CanIgnoreReturnValue
    public Builder listener(JobListener listener) {
      listeners.add(requireNonNull(listener, "listener"));
      return this;
    }

    /** Pushes a job at each tick. However many processes declare the name, a tick gives one run. */
    @CanIgnoreReturnValue
    public Builder schedule(String name, Schedule schedule, Job job) {
      schedules.add(new RecurringJob(name, schedule, job));
      return this;
    }

    /** Makes the workers' threads. The queue marks them as daemons. */
    @CanIgnoreReturnValue
    public Builder threadFactory(ThreadFactory factory) {
      threadFactory = requireNonNull(factory, "factory");
      return this;
    }

    /**
     * Starts the queue.
     *
     * @throws QueueException if a setting is wrong
     */
    public Queue build() {
      return open(settings != null ? settings : services.host().settings());
    }

    private Queue open(Settings found) {
      Map<String, Settings.Entry> entries = new LinkedHashMap<>(found.entries());
      entries.putAll(overrides);
      Settings chosen = new Settings(entries);
      BackendContext context =
          new BackendContext(
              chosen,
              services.copy(),
              List.copyOf(pushInterceptors),
              List.copyOf(runInterceptors),
              List.copyOf(listeners),
              errorHandler != null
                  ? errorHandler
                  : chosen.instance(Setting.ERROR_HANDLER, ErrorHandler.class).orElse(null),
              threadFactory,
              dataSource != null ? dataSource : services.host().dataSource(chosen),
              ScheduleSettings.merge(schedules, chosen));
      return BackendResolver.open(context.host().review(context));
    }
  }
}

package dev.siding.spi;

import com.google.common.collect.ImmutableList;
import dev.siding.ErrorHandler;
import dev.siding.JobListener;
import dev.siding.PushInterceptor;
import dev.siding.RunInterceptor;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a backend is made from.
 *
 * @param pushInterceptors outermost first
 * @param runInterceptors outermost first
 * @param errorHandler null if failures go to the log
 * @param threadFactory null if the backend makes its own threads
 * @param dataSource the builder's, or else the host's
 * @param schedules those from the builder and those from the settings
 */
public record BackendContext(
    Settings settings,
    Services services,
    List<PushInterceptor> pushInterceptors,
    List<RunInterceptor> runInterceptors,
    List<JobListener> listeners,
    @Nullable ErrorHandler errorHandler,
    @Nullable ThreadFactory threadFactory,
    @Nullable DataSource dataSource,
    List<RecurringJob> schedules) {

  /** For a queue that is made with {@code new}, and so reads no settings. */
  public static BackendContext plain(@Nullable ErrorHandler errorHandler) {
    return bare(Settings.NONE, errorHandler);
  }

  /** For tools and tests that open a store with no queue on it. */
  public static BackendContext of(Settings settings) {
    return bare(settings, null);
  }

  private static BackendContext bare(Settings settings, @Nullable ErrorHandler errorHandler) {
    return new BackendContext(
        settings,
        new Services(),
        List.of(),
        List.of(),
        List.of(),
        errorHandler,
        null,
        null,
        List.of());
  }

  /** The framework that the queue runs in. */
  public HostIntegration host() {
    return services.host();
  }

  /** With one more push interceptor, outermost. */
  public BackendContext beforePush(PushInterceptor interceptor) {
    List<PushInterceptor> all =
        ImmutableList.<PushInterceptor>builder().add(interceptor).addAll(pushInterceptors).build();
    return new BackendContext(
        settings,
        services,
        all,
        runInterceptors,
        listeners,
        errorHandler,
        threadFactory,
        dataSource,
        schedules);
  }

  /** With one more run interceptor, innermost. */
  public BackendContext aroundRun(RunInterceptor interceptor) {
    List<RunInterceptor> all =
        ImmutableList.<RunInterceptor>builder().addAll(runInterceptors).add(interceptor).build();
    return new BackendContext(
        settings,
        services,
        pushInterceptors,
        all,
        listeners,
        errorHandler,
        threadFactory,
        dataSource,
        schedules);
  }
}

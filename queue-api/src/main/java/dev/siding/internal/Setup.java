package dev.siding.internal;

import com.google.common.collect.ImmutableList;
import dev.siding.ErrorHandler;
import dev.siding.PushInterceptor;
import dev.siding.RunInterceptor;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Everything that a backend is made from. */
public record Setup(
    Settings settings,
    Services services,
    List<PushInterceptor> pushInterceptors,
    List<RunInterceptor> runInterceptors,
    @Nullable ErrorHandler errorHandler,
    @Nullable ThreadFactory threadFactory,
    @Nullable DataSource dataSource,
    List<Recurring> schedules) {

  /** For a queue that is made with {@code new}, and so reads no settings. */
  public static Setup plain(@Nullable ErrorHandler errorHandler) {
    return bare(Settings.NONE, errorHandler);
  }

  /** For tools and tests that open a store with no queue on it. */
  public static Setup of(Settings settings) {
    return bare(settings, null);
  }

  private static Setup bare(Settings settings, @Nullable ErrorHandler errorHandler) {
    return new Setup(
        settings, new Services(), List.of(), List.of(), errorHandler, null, null, List.of());
  }

  public Host host() {
    return services.host();
  }

  /** With one more push interceptor, outermost. */
  public Setup beforePush(PushInterceptor interceptor) {
    List<PushInterceptor> all =
        ImmutableList.<PushInterceptor>builder().add(interceptor).addAll(pushInterceptors).build();
    return new Setup(
        settings,
        services,
        all,
        runInterceptors,
        errorHandler,
        threadFactory,
        dataSource,
        schedules);
  }

  /** With one more run interceptor, innermost. */
  public Setup aroundRun(RunInterceptor interceptor) {
    List<RunInterceptor> all =
        ImmutableList.<RunInterceptor>builder().addAll(runInterceptors).add(interceptor).build();
    return new Setup(
        settings,
        services,
        pushInterceptors,
        all,
        errorHandler,
        threadFactory,
        dataSource,
        schedules);
  }
}

package dev.siding.internal.bootstrap;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.PushInterceptor;
import dev.siding.QueueException;
import dev.siding.internal.config.Mdc;
import dev.siding.internal.config.Setting;
import dev.siding.internal.support.Text;
import dev.siding.spi.BackendContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** The first step of every push: settles the job's options and runs the push interceptors. */
public final class PushInterceptors {
  private final List<PushInterceptor> interceptors;
  private final Mdc mdc;

  public PushInterceptors(BackendContext context) {
    this(context.pushInterceptors(), context.settings().find(Setting.MDC).orElse(Mdc.IDS));
  }

  public PushInterceptors(List<PushInterceptor> interceptors) {
    this(interceptors, Mdc.IDS);
  }

  private PushInterceptors(List<PushInterceptor> interceptors, Mdc mdc) {
    this.interceptors = interceptors;
    this.mdc = mdc;
  }

  /** For a pushAll that ended early. */
  public static PushException partly(long taken, Exception cause) {
    String why = cause instanceof QueueException ? cause.getMessage() : Text.describe(cause);
    return new PushException(
        "pushAll took its first " + taken + " jobs and no more. " + why, taken, cause);
  }

  /** The job's own options, with those of the push on top. */
  public static JobOptions optionsOf(Job job, JobOptions given) {
    JobOptions own = requireNonNull(job, "A job must not be null.").options();
    return requireNonNull(own, "A job's options() must not return null.")
        .overriddenBy(requireNonNull(given, "options"));
  }

  /** The options, with those keys of this thread's MDC that go with a job. */
  public JobOptions withMdc(JobOptions options) {
    return mdc.addTo(options);
  }

  /** Hands the job and its final options, the MDC included, to {@code sink}; returns its result. */
  @CanIgnoreReturnValue
  public <T> T accept(Job job, JobOptions given, BiFunction<Job, JobOptions, T> sink) {
    return intercept(job, withMdc(optionsOf(job, given)), sink);
  }

  /** As {@link #accept}, for options that are settled but for the interceptors. */
  @CanIgnoreReturnValue
  public <T> T intercept(Job job, JobOptions options, BiFunction<Job, JobOptions, T> sink) {
    return interceptors.isEmpty() ? sink.apply(job, options) : through(0, job, options, sink);
  }

  private <T> T through(
      int index, Job job, JobOptions options, BiFunction<Job, JobOptions, T> sink) {
    if (index == interceptors.size()) {
      return sink.apply(job, options);
    }
    PushInterceptor interceptor = interceptors.get(index);
    List<T> result = new ArrayList<>(1);
    interceptor.aroundPush(
        job,
        options,
        changed -> {
          checkState(
              result.isEmpty(),
              "The push interceptor %s called next twice.",
              interceptor.getClass().getName());
          result.add(through(index + 1, job, requireNonNull(changed, "options"), sink));
        });
    if (result.isEmpty()) {
      throw new PushException(
          "The push interceptor %s returned without pushing %s. It must call next, or throw."
              .formatted(interceptor.getClass().getName(), Text.describe(job)));
    }
    return result.get(0);
  }
}

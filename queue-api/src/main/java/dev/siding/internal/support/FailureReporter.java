package dev.siding.internal.support;

import dev.siding.ErrorHandler;
import dev.siding.Job;
import dev.siding.JobFailure;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells the user's error handler of a failure, or else the log. Never throws. */
public final class FailureReporter {
  public static final FailureReporter LOGGED = new FailureReporter(null);

  private final @Nullable ErrorHandler handler;
  private final FailureLog log = new FailureLog(SystemClock::nanos);

  public FailureReporter(@Nullable ErrorHandler handler) {
    this.handler = handler;
  }

  public void report(JobFailure failure) {
    if (handler == null) {
      log(failure);
      return;
    }
    try {
      handler.handle(failure);
    } catch (Throwable broken) {
      Class<?> type = handler.getClass();
      log.write(Log::error, type, () -> "The error handler " + type.getName() + " threw.", broken);
      log(failure);
    }
  }

  /** Logs what a job threw, where that is no failure of the job and may happen as often. */
  public void logAside(Job job, Supplier<String> message, Throwable error) {
    log.write(Log::error, job.getClass(), message, error);
  }

  /** Logs how many failures have only been counted so far. */
  public void flush() {
    log.flush();
  }

  private void log(JobFailure failure) {
    if (failure.next() == JobFailure.Next.NOT_RUN) {
      // Never just counted, since this line may be all that is left of the job.
      Log.error(message(failure), null);
      return;
    }
    log.write(
        failure.next() == JobFailure.Next.DEAD ? Log::error : Log::warn,
        List.of(failure.job().getClass(), failure.next()),
        () -> message(failure),
        failure.error());
  }

  private static String message(JobFailure failure) {
    String failed = "failed on attempt " + failure.attempt();
    String what =
        switch (failure.next()) {
          case RETRY ->
              failed
                  + " and will be tried again in "
                  + Text.duration(failure.retryIn().orElse(Duration.ZERO))
                  + ".";
          case DEAD -> failed + " and will not be tried again.";
          case STILL_RUNNING -> "ignores its interrupt, and keeps its worker until it returns.";
          case NOT_RUN -> "was not run. " + Text.message(failure.error());
        };
    return "Job " + failure.id() + ", " + failure.description() + ", " + what;
  }
}

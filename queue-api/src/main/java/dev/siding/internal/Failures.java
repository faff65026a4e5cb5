package dev.siding.internal;

import dev.siding.ErrorHandler;
import dev.siding.JobFailure;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Tells the user's error handler of a failure, or else the log. Never throws. */
public final class Failures {
  public static final Failures LOGGED = new Failures(null);

  private final @Nullable ErrorHandler handler;

  public Failures(@Nullable ErrorHandler handler) {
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
      Log.error("The error handler " + handler.getClass().getName() + " threw.", broken);
      log(failure);
    }
  }

  private static void log(JobFailure failure) {
    String job = "Job " + failure.id() + ", " + Text.describe(failure.job()) + ",";
    switch (failure.next()) {
      case RETRY ->
          Log.warn(
              job
                  + " failed on attempt "
                  + failure.attempt()
                  + " and will be tried again in "
                  + Text.duration(failure.retryIn().orElse(Duration.ZERO))
                  + ".",
              failure.error());
      case STILL_RUNNING ->
          Log.warn(
              job + " ignores its interrupt, and keeps its worker until it returns.",
              failure.error());
      case DEAD ->
          Log.error(
              job + " failed on attempt " + failure.attempt() + " and will not be tried again.",
              failure.error());
      case NOT_RUN -> Log.urgent(job + " was not run. " + failure.error().getMessage());
    }
  }
}

package dev.siding.internal.execution;

import dev.siding.Job;
import dev.siding.internal.config.Setting;
import dev.siding.internal.support.Backoff;
import dev.siding.internal.support.FailureReporter;
import dev.siding.spi.Settings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Decides whether a job that has failed is tried again, and after how long. */
public final class RetryPolicy {
  private static final int DEFAULT_ATTEMPTS = 10;

  /** Which attempts are a job's last, whatever its options say: those from this number on. */
  private volatile int lastAttempt = Integer.MAX_VALUE;

  private final int maxAttempts;
  private final FailureReporter failures;

  RetryPolicy(Settings settings, FailureReporter failures) {
    this.maxAttempts = settings.find(Setting.MAX_ATTEMPTS).orElse(DEFAULT_ATTEMPTS);
    this.failures = failures;
  }

  /** From now on no failure is retried, or with false, as many as each job's options allow. */
  public void setDisabled(boolean disabled) {
    lastAttempt = disabled ? 1 : Integer.MAX_VALUE;
  }

  /** From now on only a first attempt is retried, so that a closing queue comes to an end. */
  public void allowOneRetry() {
    lastAttempt = Math.min(2, lastAttempt);
  }

  /** Asked as the attempt starts, so that one which was running before a change keeps its retry. */
  boolean isLast(int attempt) {
    return attempt >= lastAttempt;
  }

  /**
   * The job's own {@link Job#backoff}, which by default is {@link Backoff#after}. Null if it is
   * dead.
   */
  @Nullable Duration retryDelay(Attempt failed, Throwable error) {
    int number = failed.attempt();
    if (failed.startedAsLast
        || lastAttempt == 1
        || number >= failed.options().maxAttempts().orElse(maxAttempts)) {
      return null;
    }
    Job job = failed.job();
    try {
      return job.givesUpOn(error) ? null : Backoff.capped(job.backoff(number), "A backoff");
    } catch (Throwable broken) {
      failures.logAside(
          job,
          () -> "The backoff or givesUpOn of " + failed + ", failed. It gets the usual backoff.",
          broken);
      return Backoff.after(number);
    }
  }
}

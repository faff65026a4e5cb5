package dev.siding.internal.dashboard;

import com.google.common.base.Ascii;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.admin.Activity;
import dev.siding.admin.QueueInfo;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/** Values as the pages and the command write them. The templates escape whatever these return. */
public final class Format {
  private Format() {}

  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  public static String count(QueueInfo queue, JobState state) {
    return number(queue.count(state)) + (queue.isCapped(state) ? "+" : "");
  }

  public static String state(JobState state) {
    return Ascii.toLowerCase(state.name());
  }

  /** A class's name without its package or the class around it. */
  public static String type(String name) {
    return name.substring(
        Math.max(name.lastIndexOf('.'), name.indexOf("$$") < 0 ? name.lastIndexOf('$') : -1) + 1);
  }

  /** Rounded down. A larger unit is used once there are two of it, so 90s is not shown as 1m. */
  public static String duration(Duration time) {
    if (time.toDays() >= 2) {
      return time.toDays() + "d";
    }
    if (time.toHours() >= 2) {
      return time.toHours() + "h";
    }
    if (time.toMinutes() >= 2) {
      return time.toMinutes() + "m";
    }
    return time.toSeconds() >= 1 || time.isZero() ? time.toSeconds() + "s" : time.toMillis() + "ms";
  }

  public static String relative(Instant time) {
    Duration since = Duration.between(time, Instant.now()).truncatedTo(ChronoUnit.SECONDS);
    return since.isZero()
        ? "now"
        : since.isNegative() ? "in " + duration(since.negated()) : duration(since) + " ago";
  }

  /** The time that matters most in a job's state. */
  public static Instant timeOf(JobInfo job) {
    return job.state() == JobState.RUNNING
        ? job.startedAt().orElse(job.dueAt())
        : job.endedAt().orElse(job.dueAt());
  }

  public static String brief(String text) {
    return Ascii.truncate(text, 140, "…");
  }

  /**
   * Columns for the charts, as JSON: seconds since 1970, then successes and failures a second, and
   * the wait.
   */
  public static String series(List<Activity> activity) {
    // The last stretch is still filling, and the one before may not be written yet.
    List<Activity> whole = activity.subList(0, activity.size() - 1);
    double step = (double) Activity.STEP.toSeconds();
    return Stream.<Function<Activity, Object>>of(
            stretch -> stretch.start().getEpochSecond(),
            stretch -> (double) stretch.succeeded() / step,
            stretch -> (double) stretch.failed() / step,
            stretch -> (double) stretch.meanWait().toMillis() / 1000)
        .map(column -> whole.stream().map(column).toList())
        .toList()
        .toString();
  }
}

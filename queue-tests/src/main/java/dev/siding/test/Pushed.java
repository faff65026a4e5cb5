package dev.siding.test;

import com.google.common.base.Ascii;
import dev.siding.Job;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.admin.JobFilter;
import dev.siding.inline.TestQueue;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.opentest4j.AssertionFailedError;

/**
 * What a test queue holds at one moment, in push order.
 *
 * @param all every job that it still knows
 * @param jobs those that wait
 */
record Pushed(List<JobInfo> all, List<Job> jobs) {
  private static final int MOST_SHOWN = 50;

  static Pushed to(TestQueue queue) {
    // The code under test may be pushing from another thread, and the two lists must match.
    while (true) {
      Pushed pushed =
          new Pushed(
              Stream.of(JobState.values())
                  .flatMap(state -> Pages.all(queue.admin(), JobFilter.in(state)).stream())
                  .sorted(Comparator.comparingLong(info -> Long.parseLong(info.id())))
                  .toList(),
              queue.jobs());
      if (pushed.details().size() == pushed.jobs.size()) {
        return pushed;
      }
    }
  }

  private List<JobInfo> details() {
    return all.stream()
        .filter(info -> !info.state().hasEnded() && info.state() != JobState.RUNNING)
        .toList();
  }

  List<Job> waiting(Job job, JobOptions wanted) {
    List<JobInfo> details = details();
    return IntStream.range(0, jobs.size())
        .filter(index -> job.equals(jobs.get(index)) && has(details.get(index).options(), wanted))
        .mapToObj(jobs::get)
        .toList();
  }

  private static boolean has(JobOptions options, JobOptions wanted) {
    // A job that names no queue or priority has the default ones.
    JobOptions actual = options.queue(options.queue()).priority(options.priority());
    return actual.overriddenBy(wanted).equals(actual);
  }

  void expect(int count, String what, List<? extends Job> found) {
    if (found.size() != count) {
      throw new AssertionFailedError(
          after(
              "Expected %s queued %s, but found %d."
                  .formatted(count == 0 ? "no" : "one", what, found.size())));
    }
  }

  /** The complaint, followed by the jobs. */
  String after(String complaint) {
    if (all.isEmpty()) {
      return complaint + " Nothing was pushed.";
    }
    StringBuilder text = new StringBuilder(complaint + " Pushed so far:");
    int skipped = Math.max(0, all.size() - MOST_SHOWN);
    if (skipped > 0) {
      text.append("\n  (").append(skipped).append(" earlier)");
    }
    for (JobInfo info : all.subList(skipped, all.size())) {
      text.append(
          "\n  %s. %s (%s)%s"
              .formatted(
                  info.id(),
                  info.arguments(),
                  Ascii.toLowerCase(info.state().name()),
                  with(info.options())));
    }
    return text.toString();
  }

  static String with(JobOptions options) {
    String text = options.toString();
    return options.names().isEmpty()
        ? ""
        : " with " + text.substring(text.indexOf('[') + 1, text.length() - 1);
  }
}

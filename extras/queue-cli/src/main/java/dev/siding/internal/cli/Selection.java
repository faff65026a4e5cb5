package dev.siding.internal.cli;

import static java.util.Objects.requireNonNullElse;

import dev.siding.JobState;
import dev.siding.admin.JobFilter;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that pick jobs. */
final class Selection {
  @Option(
      names = "--state",
      paramLabel = "STATE",
      description = "scheduled, blocked, ready, running, succeeded, dead or cancelled.")
  @Nullable JobState state;

  @Option(names = "--queue", paramLabel = "NAME", description = "Only this named queue.")
  @Nullable String queue;

  @Option(
      names = "--type",
      paramLabel = "CLASS",
      description = "Only this class, by its full or simple name.")
  @Nullable String type;

  @Option(
      names = "--meta",
      paramLabel = "KEY=VALUE",
      description = "Only jobs with this meta. May be repeated.")
  Map<String, String> meta = new LinkedHashMap<>();

  boolean isNarrowed() {
    return queue != null || type != null || !meta.isEmpty();
  }

  JobFilter filter() {
    JobFilter filter = JobFilter.in(requireNonNullElse(state, JobState.READY));
    filter = queue == null ? filter : filter.queue(queue);
    filter = type == null ? filter : filter.type(type);
    for (Map.Entry<String, String> entry : meta.entrySet()) {
      filter = filter.meta(entry.getKey(), entry.getValue());
    }
    return filter;
  }
}

package dev.siding.micrometer;

import dev.siding.JobState;
import dev.siding.admin.Backlog;
import dev.siding.micrometer.Labels.Label;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One reading of the backlog, summed by label. */
record Reading(Map<Label, Depth> depths, boolean capped) {
  static final class Depth {
    private final Map<JobState, Long> jobs = new EnumMap<>(JobState.class);
    private long oldestMicros;
  }

  static Reading of(Backlog backlog, Labels labels) {
    Map<Label, Depth> depths = new HashMap<>();
    for (Backlog.Group group : backlog.groups()) {
      Label label = labels.of(group.queue(), group.type().orElse(Labels.OTHER));
      Depth depth = depths.computeIfAbsent(label, any -> new Depth());
      depth.jobs.merge(group.state(), group.jobs(), Long::sum);
      depth.oldestMicros =
          Math.max(depth.oldestMicros, TimeUnit.MICROSECONDS.convert(group.longestWait()));
    }
    return new Reading(depths, backlog.capped());
  }

  long jobs(Label label, JobState state) {
    Depth depth = depths.get(label);
    return depth == null ? 0 : depth.jobs.getOrDefault(state, 0L);
  }

  long oldestMicros(Label label) {
    Depth depth = depths.get(label);
    return depth == null ? 0 : depth.oldestMicros;
  }
}

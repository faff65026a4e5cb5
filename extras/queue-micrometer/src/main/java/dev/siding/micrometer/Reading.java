package dev.siding.micrometer;

import static java.util.Objects.requireNonNullElse;

import dev.siding.JobState;
import dev.siding.internal.admin.Census;
import dev.siding.micrometer.Labels.Label;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/** One census of the store, summed by label. */
record Reading(Map<Label, Depth> depths, boolean capped) {
  static final class Depth {
    private final Map<JobState, Long> jobs = new EnumMap<>(JobState.class);
    private long oldestMicros;
  }

  static Reading of(Census census, Labels labels) {
    Map<Label, Depth> depths = new HashMap<>();
    for (Census.Group group : census.groups()) {
      Label label =
          labels.of(group.partition().queue(), requireNonNullElse(group.type(), Labels.OTHER));
      Depth depth = depths.computeIfAbsent(label, any -> new Depth());
      depth.jobs.merge(group.partition().state(), group.jobs(), Long::sum);
      depth.oldestMicros = Math.max(depth.oldestMicros, group.waitedMicros());
    }
    return new Reading(depths, census.capped());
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

package dev.siding.micrometer;

import dev.siding.JobState;
import dev.siding.admin.Backlog;
import dev.siding.micrometer.Labels.Label;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The gauges in one registry. A label keeps them once it has had jobs, and they fall to zero. */
final class StoreGauges {
  private final MeterRegistry registry;
  private final Tags common;
  private final BacklogPoller reader;
  private final Set<Label> shown = new HashSet<>();
  private final List<Meter> gauges = new ArrayList<>();

  StoreGauges(MeterRegistry registry, Tags common, BacklogPoller reader) {
    this.registry = registry;
    this.common = common;
    this.reader = reader;
    gauges.add(
        Gauge.builder("siding.depth.capped", () -> reader.value(read -> read.capped() ? 1 : 0))
            .description("1 if the store holds more jobs than were counted")
            .tags(common)
            .register(registry));
  }

  void show(Label label) {
    if (!shown.add(label)) {
      return;
    }
    Tags tags = common.and(label.tags());
    for (JobState state : Backlog.STATES) {
      gauges.add(
          Gauge.builder("siding.depth", () -> reader.value(read -> read.jobs(label, state)))
              .description("Jobs in the store")
              .tags(tags.and("state", state.name().toLowerCase(Locale.ROOT)))
              .register(registry));
    }
    gauges.add(
        TimeGauge.builder(
                "siding.oldest.ready",
                () -> reader.value(read -> read.oldestMicros(label)),
                TimeUnit.MICROSECONDS)
            .description("How long the oldest ready job has been due")
            .tags(tags)
            .register(registry));
  }

  void remove() {
    gauges.forEach(registry::remove);
  }
}

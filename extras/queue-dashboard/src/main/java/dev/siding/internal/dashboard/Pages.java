package dev.siding.internal.dashboard;

import com.google.common.base.Suppliers;
import dev.siding.JobState;
import dev.siding.QueueAdmin;
import dev.siding.admin.JobFilter;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;

/** Fetches what each page shows. */
final class Pages {
  private static final Duration CHARTED = Duration.ofMinutes(30);

  /** However many people watch, the store is asked for the overview no more often than this. */
  private static final Duration FRESH = Duration.ofSeconds(2);

  private final QueueAdmin admin;
  private volatile Supplier<Map<String, Object>> overview;

  Pages(QueueAdmin admin) {
    this.admin = admin;
    this.overview = remembered(admin);
  }

  private static Supplier<Map<String, Object>> remembered(QueueAdmin admin) {
    return Suppliers.memoizeWithExpiration(
        () ->
            Map.of(
                "queues",
                admin.queues(),
                "trouble",
                admin.trouble(),
                "activity",
                admin.activity(CHARTED)),
        FRESH);
  }

  void changed() {
    overview = remembered(admin);
  }

  Map<String, Object> model(String page, Query query) {
    return switch (page) {
      case "overview" -> overview.get();
      case "jobs" ->
          Map.of(
              "query", query, "state", query.filter().state(), "page", admin.list(query.filter()));
      case "job" -> job(query.get("id").strip());
      case "dead" -> Map.of("dead", admin.deadGroups());
      case "workers" ->
          Map.of(
              "workers",
              admin.workers(),
              "running",
              admin.list(JobFilter.in(JobState.RUNNING).limit(300)));
      case "schedules" -> Map.of("schedules", admin.schedules());
      case "batches" -> Map.of("batches", admin.batches());
      case "keys" -> Map.of("keys", admin.busyKeys());
      default -> throw new HttpError(404, "There is no such page.");
    };
  }

  private Map<String, Object> job(String id) {
    String why = admin.why(id);
    return Map.of("job", admin.info(id).orElseThrow(() -> new HttpError(404, why)), "why", why);
  }
}

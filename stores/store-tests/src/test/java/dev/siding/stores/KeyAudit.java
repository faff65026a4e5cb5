package dev.siding.stores;

import static dev.siding.JobState.BLOCKED;
import static dev.siding.JobState.READY;
import static dev.siding.JobState.RUNNING;
import static dev.siding.JobState.SCHEDULED;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.siding.Batch;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.QueueAdmin;
import dev.siding.admin.JobFilter;
import dev.siding.admin.JobPage;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.maintenance.JobPruner;
import dev.siding.internal.store.Micros;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Holds a stepped store to what keys and batches promise, judging by the claims it gives out. */
final class KeyAudit {
  /** The highest limit that a key named "changing" is given. */
  private static final int WIDEST = 3;

  record Callbacks(Batch batch, long onSuccess, long onEnd) {}

  final List<Callbacks> batches = new ArrayList<>();

  private final SteppedStore store;
  private final Set<ClaimedJob> seen = Sets.newIdentityHashSet();
  private final ListMultimap<String, ClaimedJob> starts = ArrayListMultimap.create();

  KeyAudit(SteppedStore store) {
    this.store = store;
  }

  /** What should be gone once all jobs have ended. Rates and finished batches go with time. */
  static List<String> orphans(Database database) throws SQLException {
    Pattern passing = Pattern.compile("^(key/(order|concurrency|unique|coalesce)|batch-door)/");
    return Stream.concat(
            database.linkNames().stream().filter(name -> !name.endsWith("batches")),
            database.keyNames().stream().filter(passing.asPredicate()))
        .distinct()
        .toList();
  }

  static List<JobInfo> all(QueueAdmin admin, JobFilter filter) {
    JobPage page = admin.list(filter.limit(1000));
    List<JobInfo> jobs = new ArrayList<>(page.jobs());
    page.next().ifPresent(next -> jobs.addAll(all(admin, filter.after(next))));
    return jobs;
  }

  List<JobInfo> jobs(JobState... states) {
    return Stream.of(states)
        .flatMap(state -> all(store.admin, JobFilter.in(state)).stream())
        .toList();
  }

  boolean isCallback(String id) {
    long number = Long.parseLong(id);
    return batches.stream().anyMatch(each -> each.onSuccess() == number || each.onEnd() == number);
  }

  void checkLimits() {
    Multiset<String> running = HashMultiset.create();
    for (ClaimedJob claim : store.held) {
      JobOptions options = claim.row.options();
      Map<String, Integer> limits = new HashMap<>();
      options.unique().ifPresent(key -> limits.put("unique " + key, 1));
      options.ordered().forEach(key -> limits.put("ordered " + key, 1));
      options.concurrency().forEach((key, limit) -> limits.put(key, highest(key, limit)));
      running.addAll(limits.keySet());
      limits.forEach(
          (key, limit) -> assertThat(running.count(key)).as(key).isLessThanOrEqualTo(limit));
      if (seen.add(claim)) {
        options.rates().forEach((key, rate) -> checkStart(claim, key, rate));
      }
    }
  }

  private void checkStart(ClaimedJob claim, String key, JobOptions.Rate rate) {
    starts.put(key, claim);
    assertThat(recentStarts(key, rate))
        .as("starts at the rate %s", key)
        .isLessThanOrEqualTo(highest(key, rate.permits()));
  }

  private long recentStarts(String key, JobOptions.Rate rate) {
    return starts.get(key).stream()
        .filter(claim -> !store.abandoned.contains(claim))
        .map(claim -> Micros.instant(claim.row.at()))
        .filter(store.now().minus(rate.per())::isBefore)
        .count();
  }

  /** A job waits for a permit only if others have started with, or may hold, all there are. */
  void checkWaitsForPermits(String key) {
    Map<Boolean, List<JobInfo>> byWaiting =
        jobs(SCHEDULED, BLOCKED, READY).stream()
            .filter(job -> job.options().rates().containsKey(key))
            .filter(job -> !job.dueAt().isAfter(store.now()) || why(job).contains("permit"))
            .collect(Collectors.partitioningBy(job -> why(job).contains('"' + key + '"')));
    for (JobInfo waiter : byWaiting.get(true)) {
      JobOptions.Rate rate = waiter.options().rates().get(key);
      assertThat(recentStarts(key, rate) + byWaiting.get(false).size())
          .as("permits in use, while %s", why(waiter))
          .isGreaterThanOrEqualTo(rate.permits());
    }
  }

  private String why(JobInfo job) {
    return store.admin.why(job.id());
  }

  private static int highest(String key, int limit) {
    return key.equals("changing") ? WIDEST : limit;
  }

  void checkDrained() {
    assertThat(jobs(SCHEDULED, BLOCKED, READY, RUNNING))
        .extracting(job -> store.admin.why(job.id()) + " " + job.options())
        .as("stranded")
        .isEmpty();
    for (Callbacks each : batches) {
      Batch.Progress progress = each.batch().progress();
      assertThat(progress.pending()).as("%s", each).isZero();
      assertThat(Collections.frequency(store.ran, each.onEnd())).as("%s", each).isOne();
      // A member's cancellation cancels the callback, even if that member is retried later.
      boolean cancelled =
          store.admin.info(Long.toString(each.onSuccess())).orElseThrow().state()
              == JobState.CANCELLED;
      assertThat(Collections.frequency(store.ran, each.onSuccess()))
          .as("%s", each)
          .isEqualTo(cancelled ? 0 : 1);
      assertThat(cancelled || progress.succeeded() == progress.total()).as("%s", each).isTrue();
    }
    JobPruner pruner = store.pruning();
    // A parent goes a round after its last child.
    for (int round = 0; round < 2; round++) {
      store.advance(Duration.ofDays(2));
      while (pruner.step()) {}
    }
    assertThat(store.keyNames("key/")).isEmpty();
    assertThat(store.keyNames("pending/")).isEmpty();
  }
}

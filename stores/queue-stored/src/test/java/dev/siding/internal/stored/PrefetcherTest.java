package dev.siding.internal.stored;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.JobOptions;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.worker.WorkerGroup;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class PrefetcherTest {
  private static final long MILLI = 1_000_000;

  private final WorkerGroup workers =
      new WorkerGroup(new LinkedBlockingQueue<>(), 20, UnaryOperator.identity());
  private final Prefetcher prefetcher = new Prefetcher(0, workers);
  private final long start = SystemClock.nanos();
  private long ids;

  private PrefetchedJob claim(JobOptions options, long at) {
    JobRow row = JobRow.fresh(++ids, new JobSpec("Any", "{}", options), 0, 0);
    return new PrefetchedJob(new ClaimedJob(row), prefetcher, at, null);
  }

  private PrefetchedJob claim(String queue, int priority, long at) {
    return claim(JobOptions.defaults().queue(queue).priority(priority), at);
  }

  @Test
  void anUrgentClaimOvertakesOnlyThoseOfItsOwnQueueAndHidesNoStaleOne() {
    prefetcher.handToWorkers(
        List.of(claim("a", 5, start), claim("b", 9, start), claim("a", 5, start)));
    prefetcher.handToWorkers(List.of(claim("a", 1, start + 90 * MILLI)));

    assertThat(workers.jobs)
        .map(job -> ((PrefetchedJob) job).claim.row.id())
        .containsExactly(4L, 2L, 1L, 3L);
    assertThat(prefetcher.isStale(start + 110 * MILLI)).isTrue();
  }

  /** How many it claims beyond its workers, once such jobs have run and claims take 10 ms. */
  private int aheadAfter(JobOptions options, long jobMillis) {
    for (int i = 0; i < 200; i++) {
      PrefetchedJob job = claim(options, start);
      prefetcher.handToWorkers(List.of(job));
      workers.jobs.clear();
      job.claim.setOutcome(Outcome.DONE);
      job.ranNanos = jobMillis * MILLI;
      prefetcher.finished(job);
      prefetcher.claimTook(10 * MILLI);
    }
    return prefetcher.wanted(start) - workers.size;
  }

  @Test
  void itClaimsEnoughAheadToCoverTheRoundTrips() {
    assertThat(aheadAfter(JobOptions.defaults(), 50)).isBetween(8, 12);
  }

  @Test
  void itClaimsNothingAheadOfLongJobs() {
    assertThat(aheadAfter(JobOptions.defaults(), 2000)).isZero();
  }

  @Test
  void itClaimsNoJobsWithRatesAheadForTheRoundTrips() {
    assertThat(aheadAfter(JobOptions.defaults().rate("api", 100, Duration.ofSeconds(1)), 50))
        .isZero();
  }

  @Test
  void aClaimWithARateMustStartAtOnce() {
    PrefetchedJob rated = claim(JobOptions.defaults().rate("api", 1, Duration.ofSeconds(1)), start);

    assertThat(rated.hasStalePermit(start + 5 * MILLI)).isFalse();
    assertThat(rated.hasStalePermit(start + 30 * MILLI)).isTrue();
    assertThat(claim("plain", 0, start).hasStalePermit(start + 30 * MILLI)).isFalse();
  }
}

package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multimap;
import com.google.common.collect.Range;
import dev.siding.JobState;
import dev.siding.stores.Chaos.Event;
import dev.siding.stores.Chaos.Plan;
import dev.siding.stores.ChaosAudit.Verdict;
import dev.siding.stores.ChaosJobs.Run;
import dev.siding.stores.ChaosJobs.Span;
import dev.siding.stores.ChaosPusher.Answer;
import dev.siding.stores.ChaosPusher.Push;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class ChaosTest {
  @OnEachStore
  @Timeout(240)
  void noJobIsLostOrRepeatedWithoutCauseAndWorkFlowsThroughEveryEvent(
      Stores store, @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) throws Exception {
    Plan plan =
        new Plan(
            10_000,
            ImmutableMultiset.copyOf(Event.values()),
            100,
            Duration.ofSeconds(3),
            Deployment.MAX_WAIT,
            Duration.ofSeconds(200),
            1);
    try (Chaos chaos = new Chaos(store, plan, directory)) {
      Verdict verdict = chaos.run();

      System.out.println(verdict);
      assertThat(verdict.violations().asMap()).isEmpty();
      assertThat(verdict.summary()).as("all was exercised").doesNotContainPattern(": +0\n");
    }
  }

  @Test
  void theAuditFindsEachWayInWhichKeysBatchesAndSchedulesCanFail() {
    ChaosKeyAudit audit = new ChaosKeyAudit();
    audit.spans.addAll(List.of(new Span(13, 0, 5), new Span(14, 4, 6), new Span(413, 6, 7)));
    audit.spans.addAll(List.of(new Span(411, 0, 1), new Span(11, 2, 3)));
    audit.ticks.addAll(List.of(Instant.ofEpochMilli(7000), Instant.ofEpochMilli(7900)));
    audit.orphans.add("key/order/file-0");
    audit.errors.addAll(List.of("", "ERROR: deadlock detected", "java.lang.OutOfMemoryError"));
    audit.errors.add("x".repeat(ChaosKeyAudit.LONGEST_LOG + 1));
    Multimap<String, Integer> violations = HashMultimap.create();

    audit.check(
        List.of(new Push(Answer.ACKNOWLEDGED, 5, 8)),
        List.of(new Run(5, 5, 2, 0), new Run(6, 6, 1, 0), new Run(7, 7, 2, 0)),
        violations);

    assertThat(violations.asMap())
        .isEqualTo(
            Map.of(
                "the limit of tenant-0 was exceeded",
                Set.of(14),
                "an ordered job was overtaken",
                Set.of(11),
                "a job started before those it waits for",
                Set.of(6),
                "a tick fired twice",
                Set.of(1),
                "key/order/file-0 was left behind",
                Set.of(0),
                "a process met a deadlock",
                Set.of(1),
                "a process ran out of memory",
                Set.of(2),
                "a process flooded its log",
                Set.of(3)));
  }

  @Test
  void theAuditFindsEachKindOfViolationAndExcusesOnlyWhatAnEventExplains() {
    ChaosAudit audit = new ChaosAudit();
    audit.pushes.add(new Push(Answer.ACKNOWLEDGED, 0, 6));
    audit.pushes.add(new Push(Answer.REFUSED, 6, 7));
    audit.pushes.add(new Push(Answer.UNKNOWN, 7, 9));
    IntStream.of(0, 1, 2, 3, 4, 6, 7).forEach(n -> audit.runs.add(new Run(n, n, n, n % 2)));
    IntStream.of(1, 2, 3, 4).forEach(n -> audit.runs.add(new Run(n, n, 100, 2)));
    audit.claimsAtKill.put(1, Set.of(1L, 2L));
    audit.crashes.add(Range.closed(4L, 5L));
    audit.restores.add(Range.closed(3L, 3L));
    audit.lasting.addAll(List.of(JobState.SUCCEEDED, JobState.DEAD));
    audit.dead = 1;
    audit.runs.add(new Run(0, 0, 100, 2));
    audit.cutOff.put(0, 0L);
    audit.cutOff.put(1, 2L);
    audit.rows.addAll(List.of(0, 0));
    audit.succeeded = 6;

    assertThat(audit.verdict().violations().asMap())
        .isEqualTo(
            Map.of(
                "an acknowledged push lost jobs",
                Set.of(5),
                "a refused push ran",
                Set.of(6),
                "a push was stored in part",
                Set.of(7),
                "a row was not written exactly once",
                Set.of(0),
                "a repeat matches no kill, crash or restore",
                Set.of(2),
                "a long job did not succeed",
                Set.of(1),
                "dead jobs, less those that always fail",
                Set.of(1),
                "jobs that ran, less those that succeeded",
                Set.of(1)));
  }
}

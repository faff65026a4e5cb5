package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Range;
import dev.siding.stores.Chaos.Plan;
import dev.siding.stores.ChaosAudit.Verdict;
import dev.siding.stores.ChaosJobs.Run;
import dev.siding.stores.ChaosPusher.Answer;
import dev.siding.stores.ChaosPusher.Push;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChaosTest {
  @OnEachStore
  void noJobIsLostOrRepeatedWithoutCauseThroughKillsAndACrash(Stores store, @TempDir Path directory)
      throws Exception {
    Plan plan = new Plan(10_000, 2, 1, Duration.ofSeconds(3), Duration.ofSeconds(100), 1);
    try (Chaos chaos = new Chaos(store, plan, directory)) {
      Verdict verdict = chaos.run();

      System.out.println(verdict);
      assertThat(verdict.violations().asMap()).isEmpty();
    }
  }

  @Test
  void theAuditFindsEachKindOfViolationAndExcusesOnlyWhatAKillOrACrashExplains() {
    ChaosAudit audit = new ChaosAudit();
    audit.pushes.add(new Push(Answer.ACKNOWLEDGED, 0, 6));
    audit.pushes.add(new Push(Answer.REFUSED, 6, 7));
    audit.pushes.add(new Push(Answer.UNKNOWN, 7, 9));
    IntStream.of(0, 1, 2, 3, 4, 6, 7).forEach(n -> audit.runs.add(new Run(n, n, n, n % 2)));
    IntStream.of(1, 2, 3, 4).forEach(n -> audit.runs.add(new Run(n, n, 100, 2)));
    audit.claimsAtKill.put(1, Set.of(1L, 2L));
    audit.crashes.add(Range.closed(4L, 5L));
    audit.rows.addAll(List.of(0, 0));
    audit.succeeded = 6;

    assertThat(audit.verdict().violations().asMap())
        .isEqualTo(
            Map.of(
                "an acknowledged push lost jobs", Set.of(5),
                "a refused push ran", Set.of(6),
                "a push was stored in part", Set.of(7),
                "a row was not written exactly once", Set.of(0),
                "a repeat matches no kill or crash", Set.of(2, 3),
                "jobs that ran, less those that succeeded", Set.of(1)));
  }
}

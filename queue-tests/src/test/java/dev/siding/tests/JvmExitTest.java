package dev.siding.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.ChildJvm.Signal;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Exits and signals, in real JVMs. They have no SLF4J provider unless a test says so. */
class JvmExitTest {
  private static ChildJvm.Builder withLogback(String name, String... settings) {
    return QueueFixture.program(ExitingProgram.class, settings)
        .property("siding.workers", "1")
        .args(name);
  }

  private static ChildJvm.Builder program(String name, String... settings) {
    return withLogback(name, settings).without("logback-classic");
  }

  @ParameterizedTest
  @ValueSource(strings = {"return", "return-from-consumer"})
  void aProgramPushesAHundredJobsAndReturnsFromMainAndAllRun(String name) throws Exception {
    try (ChildJvm child = program(name).start()) {
      assertThat(child.awaitExit()).isZero();
      assertThat(child.stdout()).isEqualTo(Lists.transform(RunRecorder.upTo(100), i -> "ran " + i));
    }
  }

  @Test
  void withoutTheHookTheJvmDoesNotWaitForJobs() throws Exception {
    try (ChildJvm child = program("hang-and-return", "shutdown-hook=false").start()) {
      assertThat(child.awaitExit()).isZero();
      assertThat(child.stdout()).isEmpty();
    }
  }

  @Test
  void afterSigtermARunningJobFinishesAndWhatItPushesRuns() throws Exception {
    try (ChildJvm child = program("serve", "shutdown-timeout=1h").start()) {
      child.awaitLine("ready");
      child.signal(Signal.TERM);
      child.awaitLine("closing");
      child.send("finish");
      assertThat(child.awaitExit()).isEqualTo(143);
      assertThat(child.stdout()).endsWith("follow-up, interrupted: false");
    }
  }

  @Test
  void afterSigtermAJobGetsItsWholeGracePeriodAndTheRestAreReported() throws Exception {
    try (ChildJvm child = program("hang", "shutdown-timeout=700ms").start()) {
      child.awaitLine("ready");
      long signalled = System.nanoTime();
      child.signal(Signal.TERM);
      child.awaitLine("interrupted");
      assertThat(Duration.ofNanos(System.nanoTime() - signalled))
          .isGreaterThanOrEqualTo(Duration.ofMillis(700));
      assertThat(child.awaitExit()).isEqualTo(143);
      assertEveryJobIsReported(child);
    }
  }

  @Test
  void theReportReachesStandardErrorAfterLoggingHasStopped() throws Exception {
    try (ChildJvm child = withLogback("stop-logging", "shutdown-timeout=0s").start()) {
      assertThat(child.awaitExit()).isZero();
      assertEveryJobIsReported(child);
    }
  }

  private static void assertEveryJobIsReported(ChildJvm child) {
    assertThat(child.stderr())
        .containsOnlyOnce("Print[text=first], was not run")
        .containsOnlyOnce("Print[text=second], was not run")
        .contains("2 jobs not run")
        .containsOnlyOnce("Hang[");
  }

  @ParameterizedTest
  @ValueSource(strings = {"exit", "exit-in-consumer"})
  void systemExitInAJobEndsTheJvmWithItsCodeOnceTheOtherJobsHaveRun(String name) throws Exception {
    try (ChildJvm child = program(name).start()) {
      assertThat(child.awaitExit()).isEqualTo(3);
      assertThat(child.stdout()).containsExactly("behind the exit");
      assertThat(child.stderr()).doesNotContain("still waits");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"exit-in-submit", "exit-while-closing"})
  void systemExitEndsTheJvmEvenWhenAnotherThreadWaitsForThatJob(String name) throws Exception {
    try (ChildJvm child = program(name).start()) {
      assertThat(child.awaitExit()).isEqualTo(3);
    }
  }

  @Test
  void aJobThatReallyFillsTheHeapIsRecordedAndItsWorkerGoesOn() throws Exception {
    try (ChildJvm child = program("fill-heap").option("-Xmx32m").start()) {
      assertThat(child.awaitExit()).isZero();
      assertThat(child.stderr()).contains("failed on attempt 1", "OutOfMemoryError");
      assertThat(child.stdout()).containsExactly("still working");
    }
  }
}

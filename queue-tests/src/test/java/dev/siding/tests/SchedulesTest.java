package dev.siding.tests;

import static dev.siding.tests.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.QueueException;
import dev.siding.Queues;
import dev.siding.Schedule;
import dev.siding.fixtures.ChildJvm;
import dev.siding.inline.TestQueue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Recurring jobs, declared in code or in settings. */
class SchedulesTest {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
  private static final Schedule OFTEN = Schedule.every(Duration.ofMillis(10));

  @RegisterExtension final QueueFixture fixture = new QueueFixture();

  private final TestQueue queue = new TestQueue(START);
  private final List<Instant> runs = new ArrayList<>();

  record Report() implements Job {
    @Override
    public void run() throws Exception {
      JobContext.current().service(Job.class).run();
    }
  }

  /** Ends when its schedule has fired. */
  static final class Program {
    public static void main(String[] args) throws InterruptedException {
      CountDownLatch fired = new CountDownLatch(1);
      Queues.builder().service(Job.class, fired::countDown).build();
      fired.await();
    }
  }

  /** Settings of a schedule that pushes a Report, written as "cron=@daily;zone=UTC". */
  private TestQueue configured(String settings) {
    Stream<String> keys =
        Splitter.on(';')
            .splitToStream("job=" + Report.class.getName() + ";" + settings)
            .map("schedule.report."::concat);
    return (TestQueue)
        fixture.queue(Stream.concat(Stream.of("backend=test"), keys).toArray(String[]::new));
  }

  @Test
  void eachTickGivesOneRunAtItsTime() {
    queue.schedule("report", Schedule.cron("0 9,17 * * *"), () -> runs.add(queue.now()));

    queue.advance(Duration.ofHours(33));
    queue.drain();

    assertThat(runs)
        .extracting(run -> Duration.between(START, run))
        .containsExactly(Duration.ofHours(9), Duration.ofHours(17), Duration.ofHours(33));
  }

  @Test
  void anIntervalCountsFromWhenItIsDeclared() {
    queue.advance(Duration.ofSeconds(7));
    queue.schedule("poll", Schedule.every(Duration.ofSeconds(90)), () -> runs.add(queue.now()));

    queue.advance(Duration.ofMinutes(4));

    assertThat(runs).containsExactly(START.plusSeconds(97), START.plusSeconds(187));
  }

  @ParameterizedTest
  @CsvSource({"every=1h, 1", "every=1h;overlap=true, 3"})
  void aTickIsPassedOverWhileTheLastJobWaitsUnlessOverlapIsAllowed(String settings, int waiting) {
    TestQueue paused = configured(settings).service(Job.class, () -> runs.add(START));
    paused.admin().pause("default");
    paused.advance(Duration.ofHours(3));
    assertThat(paused.jobs()).hasSize(waiting);

    paused.admin().resume("default");
    paused.advance(Duration.ofHours(1));

    assertThat(runs).hasSize(waiting + 1);
  }

  @Test
  void aScheduleInTheSettingsFollowsItsZone() {
    TestQueue tokyo = configured("cron=0 9 * * *;zone=asia/tokyo;catch-up=false");
    tokyo.service(Job.class, () -> runs.add(tokyo.now()));

    tokyo.advance(Duration.ofDays(3));

    assertThat(runs).hasSize(3).allMatch(run -> run.toString().endsWith("T00:00:00Z"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          corn=@daily                    | corn     | Did you mean siding.schedule.report.cron?
          cron=@daily;catchup=true       | catchup  | Did you mean siding.schedule.report.catch-up?
          cron=0 0 30 2 *                | cron     | can never fire
          cron=0 0 12 ? * FRI#3          | cron     | is from Quartz
          cron=@daily;zone=Mars/Olympus  | zone     | a time zone such as
          cron=@daily;every=1h           | cron     | Give one of the two
          overlap=true                   | cron     | is missing
          every=1h;zone=UTC              | zone     | has no effect
          every=1ms                      | every    | 10ms
          every=1h;overlap=maybe         | overlap  | true
          every=1h;job=no.Such           | job      | names no class
          every=1h;job=java.lang.String  | job      | does not implement
          """)
  void aMistakeStopsStartUpAndNamesItsKey(String settings, String key, String advice) {
    assertThatThrownBy(() -> configured(settings))
        .isInstanceOf(QueueException.class)
        .hasMessageStartingWith("siding.schedule.report." + key)
        .hasMessageContaining(advice);
  }

  @Test
  void aNameCannotBeInBothCodeAndSettings() {
    assertThatThrownBy(
            () ->
                fixture.queue(
                    builder -> builder.schedule("Daily_Report", OFTEN, new Report()),
                    "schedule.daily-report.every=1h",
                    "schedule.daily-report.job=" + Report.class.getName()))
        .hasMessageContaining("two schedules named");
  }

  @Test
  void theEnvironmentOverridesAScheduleInTheFile(@TempDir Path directory) throws IOException {
    Files.write(
        directory.resolve("siding.properties"),
        List.of(
            "siding.schedule.daily-report.job=" + Report.class.getName(),
            "siding.schedule.daily-report.every=7d"));
    try (ChildJvm child =
        QueueFixture.program(Program.class)
            .directory(directory)
            .env("SIDING_SCHEDULE_DAILY_REPORT_EVERY", "20ms")
            .env("SIDING_SCHEDULE_DAILY_REPORT_CATCH_UP", "false")
            .start()) {
      assertThat(child.awaitExit()).as(child.stderr()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onThreadsARunIsOverlappedOnlyIfThatIsAllowed(boolean overlap) {
    BlockingJob slow = fixture.blockingJob();
    AtomicInteger ticks = new AtomicInteger();
    AtomicInteger started = new AtomicInteger();
    Job job =
        () -> {
          if (started.incrementAndGet() == 1) {
            slow.run();
          }
        };
    fixture.queue(
        builder ->
            builder
                .schedule("slow", OFTEN.overlap(overlap), job)
                .schedule("clock", OFTEN, ticks::incrementAndGet));
    slow.awaitStarts(1);
    int before = ticks.get();
    until(() -> ticks.get() > before + 5);

    assertThat(started.get() > 1).isEqualTo(overlap);
    slow.release();
    until(() -> started.get() > 1);
  }
}

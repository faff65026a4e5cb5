package dev.siding.dashboard;

import static dev.siding.dashboard.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.QueueAdmin;
import dev.siding.Schedule;
import dev.siding.Secret;
import dev.siding.inline.TestQueue;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrowserTest {
  private static final JobOptions MAIL = JobOptions.defaults().queue("mail");
  private static Browser browser;

  private final TestQueue queue = new TestQueue().retryFailures();
  private final QueueAdmin admin = queue.admin();
  private final DashboardServer server = DashboardServer.start(Dashboard.of(admin), 0);

  record Greet(String name, @Secret String token) implements Job {
    Greet(String name) {
      this(name, "hunter2");
    }

    @Override
    public void run() {}
  }

  record Fail(String message) implements Job {
    @Override
    public void run() {
      throw new IllegalStateException(message);
    }
  }

  @BeforeAll
  static void startBrowser() {
    browser = new Browser();
  }

  @AfterAll
  static void stopBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  @AfterEach
  void theConsoleHasNoComplaints() {
    try (queue;
        server) {
      browser.driver.get("about:blank");
      assertThat(browser.complaints()).isEmpty();
    }
  }

  private void open(String page) {
    browser.open(server.uri().resolve(page));
  }

  private JobHandle dead(String message) {
    JobHandle job = queue.push(new Fail(message), MAIL.maxAttempts(1));
    queue.drain();
    return job;
  }

  /** Whether the first chart has a line in its upper half: grid and labels are not green. */
  private static Object successesAreDrawn() {
    return browser.script(
        """
        const canvas = document.querySelector('canvas');
        const pixels = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height / 2).data;
        return pixels.some((green, i) => i % 4 == 1 && green > pixels[i - 1] + 60 && green > pixels[i + 1] + 30);
        """);
  }

  @Test
  void theOverviewUpdatesItsCountsAndChartsWithoutAReload() {
    open("");
    assertThat(browser.text("#queues")).contains("No jobs");
    assertThat(browser.count("canvas")).isEqualTo(3);
    assertThat(successesAreDrawn()).isEqualTo(false);

    queue.push(new Greet("Ada"));
    queue.advance(Duration.ofMinutes(5));
    queue.push(new Greet("Bo"), MAIL);

    eventually(
        () -> assertThat(browser.text("#queues a[href*='ready&queue=mail']")).isEqualTo("1"));
    assertThat(successesAreDrawn()).isEqualTo(true);
  }

  @Test
  void aPausedQueueRunsNothingUntilItIsResumed() {
    JobHandle job = queue.push(new Greet("Ada"), MAIL);
    open("");
    browser.follow("Pause");
    queue.drain();
    assertThat(browser.text("#queues")).contains("paused");
    assertThat(job.state()).isEqualTo(JobState.READY);

    browser.follow("Resume");
    queue.drain();
    assertThat(job.state()).isEqualTo(JobState.SUCCEEDED);
  }

  @Test
  void filtersNarrowTheListAndSurviveAChangeOfState() {
    queue.push(new Greet("Ada"), MAIL.meta("tenant", "acme"));
    queue.push(new Greet("Bob"), MAIL);
    queue.push(new Greet("Cyd"));
    queue.push(new Greet("Dee"), MAIL.delay(Duration.ofHours(1)));
    queue.push(new Fail("Eve"), MAIL);
    open("jobs");
    browser.enter("queue", "mail");
    assertThat(browser.text("table")).contains("Ada", "Bob", "Eve").doesNotContain("Cyd", "Dee");
    browser.enter("type", "Greet");
    assertThat(browser.text("table")).contains("Ada", "Bob").doesNotContain("Eve");
    browser.enter("meta", "tenant=acme");
    assertThat(browser.text("table")).contains("Ada").doesNotContain("Bob");
    browser.follow("scheduled");
    assertThat(browser.text("main")).contains("No scheduled jobs match.");
  }

  @Test
  void aDeadJobIsFoundByItsIdShowsItsTraceAndIsRetried() {
    JobHandle job = dead("The mailbox is full");
    open("dead");
    browser.enter("id", job.id());
    assertThat(browser.text(".trace")).contains("The mailbox is full", "Fail.run");
    browser.follow("Retry");
    assertThat(browser.text(".notice")).isEqualTo("1 job was retried.");
    assertThat(job.state()).isEqualTo(JobState.READY);
  }

  @Test
  void retryingOrDeletingAGroupLeavesTheOtherGroups() {
    List.of("full", "full", "full", "refused", "refused", "unknown").forEach(this::dead);
    open("dead");
    browser.follow("Retry all");
    assertThat(browser.text(".notice")).isEqualTo("3 jobs were retried.");
    browser.click("Delete all");
    assertThat(admin.count(JobState.DEAD)).isEqualTo(3);
    browser.follow("Delete them for good");
    assertThat(browser.text("main"))
        .contains("2 jobs were deleted.", "unknown")
        .doesNotContain("refused");
    assertThat(admin.count(JobState.READY)).isEqualTo(3);
    assertThat(admin.count(JobState.DEAD)).isEqualTo(1);
  }

  @Test
  void runNowRunsAScheduleAheadOfItsTime() {
    queue.schedule("yearly", Schedule.every(Duration.ofDays(365)), new Greet("Ada"));
    open("schedules");
    browser.follow("Run now");
    queue.advance(Duration.ofSeconds(10));
    assertThat(admin.count(JobState.SUCCEEDED)).isEqualTo(1);
  }

  @Test
  void markupInArgumentsErrorsKeysAndQueueNamesShowsAsText() {
    String markup = "'><i>x</i>&amp;";
    String id = dead("\"" + markup).id();
    JobOptions options =
        JobOptions.defaults().queue(markup).concurrency(markup, 1).meta(markup, markup);
    queue.push(new Greet(markup), options);
    String waiting = queue.push(new Greet(markup), options).id();
    for (String page : List.of("", "jobs", "keys", "job?id=" + id, "job?id=" + waiting, "dead")) {
      open(page);
      assertThat(browser.text("main")).as(page).contains(markup);
      assertThat(browser.count("i")).as(page).isZero();
    }
    browser.follow("Retry all");
    assertThat(browser.text(".notice")).isEqualTo("1 job was retried.");
  }

  @Test
  void aSecretFieldIsMaskedInTheListAndOnTheJobsPage() {
    queue.push(new Greet("Ada"));
    open("jobs");
    assertThat(browser.driver.getPageSource()).contains("Ada").doesNotContain("hunter2");
    browser.follow("Greet");
    assertThat(browser.driver.getPageSource()).contains("Ada", "token").doesNotContain("hunter2");
  }

  @Test
  void aReadOnlyDashboardShowsNoButtons() {
    String id = dead("full").id();
    queue.schedule("daily", Schedule.every(Duration.ofDays(1)), new Greet("Ada"));
    try (DashboardServer readOnly = DashboardServer.start(Dashboard.of(admin).readOnly(), 0)) {
      for (String page : List.of("", "dead", "job?id=" + id, "schedules", "workers", "batches")) {
        browser.open(readOnly.uri().resolve(page));
        assertThat(browser.text("h1")).contains("read-only");
        assertThat(browser.count("button")).as(page).isZero();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void behindAProxyItsOwnFormsWorkAndAnotherOriginsAreRefused(boolean fetchMetadata)
      throws Exception {
    queue.push(new Greet("Ada"), MAIL);
    Mounted mounted = new Mounted(Dashboard.of(admin), fetchMetadata);
    try {
      browser.open(mounted.uri());
      browser.follow("Pause");
      assertThat(browser.driver.getCurrentUrl()).isEqualTo(mounted.uri() + "/");
      assertThat(browser.text("#queues")).contains("paused");
      assertThat(browser.count("canvas")).isEqualTo(3);
      assertThat(browser.complaints()).isEmpty();

      browser.open(mounted.elsewhere());
      browser.follow("Resume");
      assertThat(browser.text("main")).contains("must come from the dashboard's own pages");
      assertThat(browser.complaints()).singleElement().asString().contains("403");
      assertThat(admin.queues()).anyMatch(each -> each.name().equals("mail") && each.paused());
    } finally {
      mounted.stop();
    }
  }
}

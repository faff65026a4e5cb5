package dev.siding.stores;

import static dev.siding.stores.Deployment.eventually;
import static dev.siding.stores.Deployment.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.Queues;
import dev.siding.Schedule;
import dev.siding.admin.JobFilter;
import dev.siding.internal.recurring.RecurringJobs;
import dev.siding.internal.store.Micros;
import dev.siding.spi.RecurringJob;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.JobControl.Quick;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.io.TempDir;

class SchedulesAcrossWorkersTest {
  private static final Schedule OFTEN = Schedule.every(Duration.ofMillis(100));

  @TempDir Path directory;

  @OnEachStore
  void threeWorkersThatKeepNoHistoryGiveOneRunForEachTick(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      List<Instant> pushes = new CopyOnWriteArrayList<>();
      for (int worker = 0; worker < 3; worker++) {
        app.local(
            Queues.builder()
                .properties(app.settings("siding.keep-succeeded=0s"))
                .service(Ticks.class, new Ticks(pushes))
                .schedule("report", Schedule.cron("* * * * * *").overlap(true), new Forgotten()));
      }

      eventually()
          .until(
              () -> {
                succeeded(app).forEach(job -> app.queue.admin().delete(job.id()));
                return pushes.size() >= 3;
              });

      assertThat(List.copyOf(pushes)).extracting(Instant::getEpochSecond).doesNotHaveDuplicates();
    }
  }

  record Ticks(List<Instant> pushes) {}

  record Forgotten() implements Job {
    @Override
    public void run() {
      JobContext context = JobContext.current();
      JobInfo self = context.queue().admin().info(context.id()).orElseThrow();
      context.service(Ticks.class).pushes().add(self.pushedAt());
    }
  }

  @OnEachStore
  void anOutageOfManyTicksGivesOneCatchUpRun(Stores store) {
    String url = store.newUrl(directory);
    RecurringJob hourly =
        new RecurringJob("report", Schedule.cron("@hourly").overlap(true), new Parcel("report"));
    try (SteppedStore before = SteppedStore.on(store, url)) {
      before.schedules(hourly).tick();
    }
    try (SteppedStore after = SteppedStore.on(store, url)) {
      RecurringJobs schedules = after.schedules(hourly);
      after.advance(Duration.ofHours(50).plusMinutes(20));

      schedules.tick();

      assertThat(Micros.duration(schedules.tick())).isEqualTo(Duration.ofMinutes(40));
      assertThat(after.admin.count(JobState.READY)).isOne();
    }
  }

  @OnEachStore
  void theNewestWorkersScheduleHoldsAndTheOldOneComesBackWithARollback(Stores store)
      throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      Local old = declaring(app, OFTEN);
      old.awaitLine("ran report");

      Local next = declaring(app, Schedule.every(Duration.ofDays(1)));
      Database database = new Database(app.url);
      eventually().until(() -> database.keyDetails().toString().contains("every 24h"));
      assertSilent(app);

      int runs = old.said().size();
      next.queue().close();
      eventually().until(() -> old.said().size() > runs);
    }
  }

  @OnEachStore
  void aScheduleFiresBesideAWorkerThatLacksItAndStopsWithTheLastThatHasIt(Stores store)
      throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      Local declarer = declaring(app, OFTEN);
      app.local();
      int runs = succeeded(app).size();
      eventually().until(() -> succeeded(app).size() >= runs + 5);

      declarer.queue().close();

      assertSilent(app);
    }
  }

  private static Local declaring(Deployment app, Schedule schedule) {
    return app.local(
        Queues.builder()
            .properties(app.settings())
            .schedule("report", schedule, new Quick("report")));
  }

  private static List<JobInfo> succeeded(Deployment app) {
    return KeyAudit.all(app.queue.admin(), JobFilter.in(JobState.SUCCEEDED));
  }

  private static void assertSilent(Deployment app) throws SQLException {
    Database database = new Database(app.url);
    List<String> ids = database.jobIds();
    throughout(Duration.ofSeconds(1), () -> assertThat(database.jobIds()).hasSameSizeAs(ids));
  }
}

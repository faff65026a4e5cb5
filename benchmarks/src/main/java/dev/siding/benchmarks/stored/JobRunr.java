package dev.siding.benchmarks.stored;

import com.zaxxer.hikari.HikariDataSource;
import java.util.Collections;
import org.jobrunr.jobs.lambdas.JobRequest;
import org.jobrunr.jobs.lambdas.JobRequestHandler;
import org.jobrunr.scheduling.JobRequestScheduler;
import org.jobrunr.server.BackgroundJobServer;
import org.jobrunr.server.BackgroundJobServerConfiguration;
import org.jobrunr.server.JobSteward;
import org.jobrunr.server.carbonaware.CarbonAwareJobProcessingConfiguration;
import org.jobrunr.storage.sql.common.SqlStorageProviderFactory;

/** JobRunr with no dashboard and no carbon-aware scheduling, so that it calls nobody. */
public final class JobRunr implements Contender {
  /** The job. */
  public record NoOp(String payload) implements JobRequest {
    @Override
    public Class<Handler> getJobRequestHandler() {
      return Handler.class;
    }
  }

  /** Runs the job. */
  public static final class Handler implements JobRequestHandler<NoOp> {
    @Override
    public void run(NoOp job) {
      Runs.add(job.payload());
    }
  }

  private static final NoOp JOB = new NoOp(Sizes.PAYLOAD);

  private final Database database;
  private final JobRequestScheduler scheduler;
  private final BackgroundJobServer server;

  JobRunr(String url) {
    database = new Database(url);
    HikariDataSource pool = database.workersPool(2);
    if (database.isSqlite()) {
      pool.addDataSourceProperty("transaction_mode", "IMMEDIATE");
    }
    var settings =
        BackgroundJobServerConfiguration.usingStandardBackgroundJobServerConfiguration()
            .andWorkerCount(Sizes.WORKERS)
            .andPollIntervalInSeconds(5)
            .andCarbonAwareJobProcessingConfiguration(
                CarbonAwareJobProcessingConfiguration
                    .usingDisabledCarbonAwareJobProcessingConfiguration());
    var parts =
        org.jobrunr.configuration.JobRunr.configure()
            .useStorageProvider(SqlStorageProviderFactory.using(pool))
            .useBackgroundJobServer(settings, false)
            .initialize();
    scheduler = parts.getJobRequestScheduler();
    server = parts.getBackgroundJobServer();
  }

  @Override
  public void push(String payload) {
    scheduler.enqueue(new NoOp(payload));
  }

  @Override
  public void pushAll(int jobs) {
    scheduler.enqueue(Collections.nCopies(jobs, JOB).stream());
  }

  @Override
  public void work() {
    server.start();
    server.resumeProcessing();
  }

  @Override
  public void pause() {
    server.pauseProcessing();
  }

  @Override
  public void prepare() {
    database.analyze("jobrunr_jobs");
  }

  /** A worker that falls idle fetches more jobs, so this plays one. */
  @Override
  public void skipPoll() {
    JobSteward steward = server.getJobSteward();
    if (steward.getOccupiedWorkerCount() == 0) {
      steward.notifyThreadOccupied();
      steward.notifyThreadIdle();
    }
  }

  @Override
  public boolean hasUnfinished() {
    return database.finds(
        "SELECT 1 FROM jobrunr_jobs WHERE state IN ('ENQUEUED', 'PROCESSING') LIMIT 1");
  }

  @Override
  public void close() {
    server.stop();
    database.close();
  }
}

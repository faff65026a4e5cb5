package dev.siding.benchmarks.stored;

import static com.google.common.base.Preconditions.checkState;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerBuilder;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.jdbc.DefaultJdbcCustomization;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** db-scheduler, tuned for throughput. It deletes a job that has run. */
final class DbScheduler implements Contender {
  private static final String TABLE =
      """
      CREATE TABLE IF NOT EXISTS scheduled_tasks (
        task_name text NOT NULL, task_instance text NOT NULL, task_data bytea,
        execution_time timestamptz NOT NULL, picked boolean NOT NULL, picked_by text,
        last_success timestamptz, last_failure timestamptz, consecutive_failures integer,
        last_heartbeat timestamptz, version bigint NOT NULL,
        PRIMARY KEY (task_name, task_instance))
      """;
  private static final OneTimeTask<String> TASK =
      Tasks.oneTime("no-op", String.class)
          .execute((instance, context) -> Runs.add(instance.getData()));

  private final AtomicLong ids = new AtomicLong(1_000_000_000);
  private final Database database;
  private final Scheduler scheduler;
  private final Scheduler bulk;

  DbScheduler(String url, Duration poll) {
    database = new Database(url);
    database.run(
        TABLE,
        "CREATE INDEX IF NOT EXISTS by_time ON scheduled_tasks (execution_time)",
        "CREATE INDEX IF NOT EXISTS by_heartbeat ON scheduled_tasks (last_heartbeat)");
    scheduler =
        builder(database.workersPool(1)).pollingInterval(poll).enableImmediateExecution().build();
    // With autocommit, SQLite would sync each job of a list.
    HikariDataSource transactional = database.pool(1);
    transactional.setAutoCommit(false);
    bulk = builder(transactional).commitWhenAutocommitDisabled(true).build();
  }

  private SchedulerBuilder builder(DataSource pool) {
    SchedulerBuilder builder =
        Scheduler.create(pool, TASK)
            .threads(Sizes.WORKERS)
            .schedulerName(new SchedulerName.Fixed("bench"));
    return database.isSqlite()
        ? builder.jdbcCustomization(new SqliteDialect()).pollUsingFetchAndLockOnExecute(0.5, 50)
        : builder.pollUsingLockAndFetch(50, 250);
  }

  private TaskInstance<?> job(String payload) {
    return TASK.instance(Long.toString(ids.incrementAndGet()), payload);
  }

  @Override
  public void push(String payload) {
    checkState(scheduler.scheduleIfNotExists(job(payload), Instant.now()));
  }

  @Override
  public void pushAll(int jobs) {
    bulk.scheduleBatch(
        Stream.<TaskInstance<?>>generate(() -> job(Sizes.PAYLOAD)).limit(jobs).toList(),
        Instant.now());
  }

  @Override
  public void work() {
    if (scheduler.getSchedulerState().isStarted()) {
      scheduler.resume();
      scheduler.triggerCheckForDueExecutions();
    } else {
      scheduler.start();
    }
  }

  @Override
  public void pause() {
    scheduler.pause();
  }

  @Override
  public void prepare() {
    database.analyze("scheduled_tasks");
  }

  @Override
  public boolean hasUnfinished() {
    return database.finds("SELECT 1 FROM scheduled_tasks LIMIT 1");
  }

  @Override
  public void close() {
    scheduler.stop();
    database.close();
  }

  private static final class SqliteDialect extends DefaultJdbcCustomization {
    SqliteDialect() {
      super(false);
    }

    @Override
    public String getQueryLimitPart(int limit) {
      return " LIMIT " + limit;
    }
  }
}

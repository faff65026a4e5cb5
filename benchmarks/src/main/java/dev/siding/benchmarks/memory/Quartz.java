package dev.siding.benchmarks.memory;

import java.time.Instant;
import java.util.Date;
import java.util.Properties;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.TriggerBuilder;
import org.quartz.impl.StdSchedulerFactory;

/**
 * Quartz's RAM store, spared what it can be: it takes triggers in batches, checks for no misfire,
 * and makes no random key, job instance or job data.
 */
final class Quartz implements Scheduler {
  private final org.quartz.Scheduler scheduler;
  private long pushed;

  Quartz(Work work) {
    String workers = Integer.toString(Contender.WORKERS);
    Properties settings = new Properties();
    settings.setProperty("org.quartz.jobStore.class", "org.quartz.simpl.RAMJobStore");
    settings.setProperty("org.quartz.threadPool.threadCount", workers);
    settings.setProperty("org.quartz.scheduler.batchTriggerAcquisitionMaxCount", workers);
    Job job = context -> work.run();
    try {
      scheduler = new StdSchedulerFactory(settings).getScheduler();
      scheduler.setJobFactory((bundle, same) -> job);
      scheduler.start();
    } catch (SchedulerException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void pushWithPriority(int priority) {
    push(priority, 0);
  }

  @Override
  public void pushAfter(long millis) {
    push(0, millis);
  }

  /** A job for each trigger: the store searches a job's list of triggers to remove one. */
  private void push(int priority, long millis) {
    String name = Long.toString(pushed++);
    try {
      scheduler.scheduleJob(
          JobBuilder.newJob(Job.class).withIdentity(name).build(),
          TriggerBuilder.newTrigger()
              .withIdentity(name)
              .withPriority(priority)
              .startAt(Date.from(Instant.now().plusMillis(millis)))
              .withSchedule(
                  SimpleScheduleBuilder.simpleSchedule()
                      .withMisfireHandlingInstructionIgnoreMisfires())
              .build());
    } catch (SchedulerException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    try {
      scheduler.shutdown();
    } catch (SchedulerException e) {
      throw new IllegalStateException(e);
    }
  }
}

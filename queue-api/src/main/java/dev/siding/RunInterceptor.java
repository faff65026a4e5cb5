package dev.siding;

/** Wraps every attempt, on the thread that runs it, where {@link JobContext#current} works. */
@FunctionalInterface
public interface RunInterceptor {
  /** Calls {@code next.run()} to run the job. What this throws is the job's failure. */
  void aroundRun(Job job, Job next) throws Exception;
}

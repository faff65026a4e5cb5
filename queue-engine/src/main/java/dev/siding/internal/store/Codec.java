package dev.siding.internal.store;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.internal.support.Text;
import dev.siding.spi.Settings;

/** Turns a job into what a store keeps, and back. */
public interface Codec {
  /** Keeps the job itself, for jobs that never leave this process. */
  Codec IN_MEMORY =
      new Codec() {
        @Override
        public JobSpec encode(Job job, JobOptions options) {
          return new JobSpec(job.getClass().getName(), job, options);
        }

        @Override
        public Job decode(JobSpec spec) {
          return (Job) spec.payload;
        }
      };

  /** What queue-json offers through {@link ServiceLoader}. */
  interface Factory {
    Codec create(Settings settings);
  }

  /** Throws a {@link dev.siding.PushException} for a job that would not come back as it is. */
  JobSpec encode(Job job, JobOptions options);

  /**
   * The job's fields for people to read, with secrets masked. It needs none of the job's classes.
   */
  default String describe(JobSpec spec) {
    return Text.describe(spec.payload);
  }

  /** Never throws: a job that cannot be read comes back as an {@link Unreadable}. */
  Job decode(JobSpec spec);
}

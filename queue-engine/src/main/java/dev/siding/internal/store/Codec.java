package dev.siding.internal.store;

import dev.siding.Job;
import dev.siding.JobOptions;

/** Turns a job into what a store keeps, and back. */
public interface Codec {
  /** Keeps the job itself, for jobs that never leave this process. */
  Codec IN_MEMORY =
      new Codec() {
        @Override
        public Spec encode(Job job, JobOptions options) {
          return new Spec(job.getClass().getName(), job, options);
        }

        @Override
        public Job decode(Spec spec) {
          return (Job) spec.payload;
        }
      };

  Spec encode(Job job, JobOptions options);

  Job decode(Spec spec);
}

package dev.siding.internal.enqueue;

import dev.siding.JobFailure;
import dev.siding.QueueException;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.support.FailureReporter;
import java.util.List;
import java.util.Optional;

/** Reports jobs whose push has returned, but which never reached the store. */
public final class NotRun {
  private NotRun() {}

  public static void report(
      List<NewJob> push, QueueException why, Engine engine, FailureReporter to) {
    for (NewJob newJob : push) {
      if (newJob.isJob()) {
        to.report(
            new JobFailure(
                Long.toString(newJob.id()),
                engine.decode(newJob.spec()),
                why,
                0,
                JobFailure.Next.NOT_RUN,
                Optional.empty(),
                newJob.spec().options));
      }
    }
  }
}

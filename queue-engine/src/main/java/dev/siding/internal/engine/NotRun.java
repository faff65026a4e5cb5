package dev.siding.internal.engine;

import dev.siding.JobFailure;
import dev.siding.QueueException;
import dev.siding.internal.Failures;
import java.util.List;
import java.util.Optional;

/** Reports jobs whose push has returned, but which never reached the store. */
public final class NotRun {
  private NotRun() {}

  public static void report(List<Draft> push, QueueException why, Engine engine, Failures to) {
    for (Draft draft : push) {
      if (draft.isJob()) {
        to.report(
            new JobFailure(
                Long.toString(draft.id()),
                engine.decode(draft.spec()),
                why,
                0,
                JobFailure.Next.NOT_RUN,
                Optional.empty(),
                draft.spec().options));
      }
    }
  }
}

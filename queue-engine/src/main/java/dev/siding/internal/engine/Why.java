package dev.siding.internal.engine;

import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.internal.Text;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Line;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Row;
import java.util.Set;

/** Says in a sentence why a job is not running. */
record Why(Catalog catalog, boolean shared) {
  private static final int MOST_COUNTED = 100;

  String of(Row row) {
    Catalog.Survey survey = catalog.survey(Set.of(), Pauses.PREFIX);
    boolean paused = Pauses.queuesIn(survey.keys()).contains(row.queue());
    String queue = "the queue \"" + row.queue() + "\"";
    WhyBlocked blocked = new WhyBlocked(catalog, survey.now());
    String reason =
        switch (row.state()) {
          case SCHEDULED ->
              blocked.of(row).orElseGet(() -> scheduled(row, survey.now()))
                  + (paused ? ", and " + queue + " is paused" : "");
          case BLOCKED -> blocked.of(row).orElse("is about to be looked at by a worker");
          case READY ->
              paused
                  ? "is ready, but " + queue + " is paused; resume it"
                  : shared
                          && WorkerKey.living(catalog).stream()
                              .noneMatch(worker -> worker.serves(row.queue()))
                      ? "is ready, but no living worker serves "
                          + queue
                          + "; start one, or check siding.workers and siding.queues"
                      : "is ready, and waits for a free worker " + position(row) + " " + queue;
          case RUNNING -> running(row);
          case SUCCEEDED -> "has succeeded";
          case DEAD -> "is dead, since " + lastFailure(row) + "; retry it to run it again";
          case CANCELLED ->
              "was cancelled" + blocked.retryBarredBy(row).orElse("; retry it to run it");
        };
    return "Job " + row.id() + " " + reason + "." + (shared ? Suspicion.explain(catalog, row) : "");
  }

  private String running(Row row) {
    if (shared && WorkerKey.living(catalog).stream().noneMatch(any -> any.id() == row.worker())) {
      return "is held by a worker that has fallen silent, until a living one takes it back";
    }
    return row.notes().has(Notes.Mark.CANCELLING)
        ? "was cancelled, and is still running until its thread returns"
        : "is running, on attempt " + (row.attempts() + 1);
  }

  private static String scheduled(Row row, long now) {
    String when = row.due() > now ? "in " + Text.duration(Micros.duration(row.due() - now)) : "now";
    if (row.notes().has(Notes.Mark.UNKNOWN_TYPE)) {
      return "waits for a worker that has the class "
          + Text.printable(row.spec().type)
          + ", and is offered again "
          + when
          + "; deploy the class, or name its successor in siding.aliases";
    }
    return row.attempts() > 0
        ? "waits for a retry, due " + when + "; " + lastFailure(row)
        : "is scheduled, and due " + when;
  }

  private static String lastFailure(Row row) {
    if (row.notes().lastError().isEmpty()) {
      return "an attempt failed";
    }
    JobInfo.FailedAttempt last = row.notes().lastError().orElseThrow();
    return "attempt "
        + last.attempt()
        + " failed with "
        + last.type()
        + (last.message().isEmpty() ? "" : " (" + Text.printable(last.message()) + ")");
  }

  private String position(Row row) {
    int ahead =
        catalog.page(new Line(JobState.READY, row.queue()), row.place(), true, MOST_COUNTED).size();
    return ahead == 0
        ? "at the front of"
        : "behind "
            + (ahead == MOST_COUNTED ? "at least " : "")
            + ahead
            + (ahead == 1 ? " job in" : " jobs in");
  }
}

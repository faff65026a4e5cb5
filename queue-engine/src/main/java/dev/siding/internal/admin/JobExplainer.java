package dev.siding.internal.admin;

import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.internal.dispatch.QueuePauses;
import dev.siding.internal.lifecycle.Suspicion;
import dev.siding.internal.lifecycle.WorkerKey;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.Text;
import java.util.Set;

/** Says in a sentence why a job is not running. */
record JobExplainer(StoreReader reader, boolean shared) {
  private static final int MOST_COUNTED = 100;

  String of(JobRow row) {
    StoreReader.Snapshot snapshot = reader.snapshot(Set.of(), QueuePauses.PREFIX);
    boolean paused = QueuePauses.queuesIn(snapshot.keys()).contains(row.queue());
    String queue = "the queue \"" + row.queue() + "\"";
    WhyBlocked blocked = new WhyBlocked(reader, snapshot.now());
    String reason =
        switch (row.state()) {
          case SCHEDULED ->
              blocked.of(row).orElseGet(() -> scheduled(row, snapshot.now()))
                  + (paused ? ", and " + queue + " is paused" : "");
          case BLOCKED -> blocked.of(row).orElse("is about to be looked at by a worker");
          case READY ->
              paused
                  ? "is ready, but " + queue + " is paused; resume it"
                  : shared
                          && WorkerKey.living(reader).stream()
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
    return "Job " + row.id() + " " + reason + "." + (shared ? Suspicion.explain(reader, row) : "");
  }

  private String running(JobRow row) {
    if (shared && WorkerKey.living(reader).stream().noneMatch(any -> any.id() == row.worker())) {
      return "is held by a worker that has fallen silent, until a living one takes it back";
    }
    return row.notes().has(Notes.Mark.CANCELLING)
        ? "was cancelled, and is still running until its thread returns"
        : "is running, on attempt " + (row.attempts() + 1);
  }

  private static String scheduled(JobRow row, long now) {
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

  private static String lastFailure(JobRow row) {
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

  private String position(JobRow row) {
    int ahead =
        reader
            .page(new QueuePartition(JobState.READY, row.queue()), row.cursor(), true, MOST_COUNTED)
            .size();
    return ahead == 0
        ? "at the front of"
        : "behind "
            + (ahead == MOST_COUNTED ? "at least " : "")
            + ahead
            + (ahead == 1 ? " job in" : " jobs in");
  }
}

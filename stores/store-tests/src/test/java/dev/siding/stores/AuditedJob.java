package dev.siding.stores;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A job that keeps its own record of what ran, and checks what its parents left for it.
 *
 * @param parents the ids of those that it runs after, by name
 */
record AuditedJob(String name, Work work, Failure failure, Map<String, String> parents)
    implements Job {
  enum Work {
    /** Saves nothing, so on the threaded backend it needs no row. */
    NOTHING,
    RESULT,
    STEPS,
    CHILD
  }

  /** What follows its first run. Later runs succeed. */
  enum Failure {
    NONE,
    RETRIED,
    DEAD
  }

  /** What the jobs of one queue did, whatever that queue says. */
  static final class Journal {
    final Multiset<String> runs = ConcurrentHashMultiset.create();
    final Set<String> succeeded = ConcurrentHashMap.newKeySet();
    final Map<String, String> results = new ConcurrentHashMap<>();

    /** The test's deletions. No other job may be missing when its child looks for it. */
    final Set<String> deleted = ConcurrentHashMap.newKeySet();

    final List<String> violations = new CopyOnWriteArrayList<>();
  }

  @Override
  public void run() throws Exception {
    JobContext job = JobContext.current();
    Journal journal = job.service(Journal.class);
    int run = journal.runs.add(name, 1) + 1;
    parents.forEach((parent, id) -> checkParent(job, journal, parent, id));
    if (work == Work.CHILD) {
      job.queue()
          .push(
              new AuditedJob(name + "." + run, Work.RESULT, Failure.NONE, Map.of(name, job.id())),
              JobOptions.defaults().afterIds(List.of(job.id())));
    }
    if (work == Work.STEPS) {
      job.step("first", () -> journal.runs.add(name + " step"));
      journal.runs.add(name + " from " + job.cursor().orElse("the start"));
      job.checkpoint("run " + run);
      job.progress(run, 2);
    }
    if (failure != Failure.NONE && run == 1) {
      throw new IOException("broken");
    }
    if (work != Work.NOTHING) {
      job.result(name + " on run " + run);
      journal.results.put(name, name + " on run " + run);
    }
    journal.succeeded.add(name);
  }

  /** An empty id stands for a parent that was pruned before the push. */
  private void checkParent(JobContext job, Journal journal, String parent, String id) {
    if (!journal.succeeded.contains(parent)) {
      journal.violations.add(name + " started before its parent " + parent + " had succeeded");
    } else if (!id.isEmpty()
        && !journal.deleted.contains(parent)
        && !job.queue()
            .find(id)
            .map(found -> found.info().result())
            .equals(Optional.of(Optional.ofNullable(journal.results.get(parent))))) {
      journal.violations.add(name + " did not find the result of its parent " + parent);
    }
  }

  @Override
  public Duration backoff(int attempt) {
    return Duration.ofMillis(1);
  }

  @Override
  public boolean givesUpOn(Throwable error) {
    return failure == Failure.DEAD;
  }
}

package dev.siding.test;

import static dev.siding.JobState.CANCELLED;
import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.READY;
import static dev.siding.JobState.RUNNING;
import static dev.siding.JobState.SCHEDULED;
import static dev.siding.JobState.SUCCEEDED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Comparators;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.QueueAdmin;
import dev.siding.admin.JobFilter;
import dev.siding.admin.QueueInfo;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What holds of any queue once it has come to rest, as far as {@link QueueAdmin} shows. */
final class Invariants {
  private final Scenario scenario;
  private final QueueAdmin admin;
  private final List<QueueInfo> queues;
  private final List<JobInfo> all = new ArrayList<>();

  Invariants(Scenario scenario) {
    this.scenario = scenario;
    this.admin = scenario.admin();
    this.queues = admin.queues();
  }

  void check() {
    for (JobState state : JobState.values()) {
      List<JobInfo> jobs = Pages.all(admin, JobFilter.in(state));
      all.addAll(jobs);
      jobs.forEach(job -> assertEquals(state, job.state(), "A job is in the wrong list."));
      // A backend may count a success without keeping the job.
      if (state != SUCCEEDED) {
        assertEquals(jobs.size(), admin.count(state), "The count and the list of " + state);
      }
      isInOrder(state, jobs);
      queuesAgreeWith(state, jobs);
    }
    everyJobIsInOneState();
    for (JobInfo job : all) {
      isNotStranded(job);
      attemptsFit(job);
      timesFit(job);
      assertEquals(Optional.of(job.state()), admin.info(job.id()).map(JobInfo::state));
      holds(admin.why(job.id()).contains(job.id()), "why() does not name it", job);
    }
  }

  private void everyJobIsInOneState() {
    assertEquals(all.size(), all.stream().map(JobInfo::id).distinct().count(), "Distinct ids");
    long listed = 0;
    long notKept = 0;
    for (ScriptedJob scripted : scenario.jobs) {
      List<JobInfo> rows = all.stream().filter(scripted::isShownBy).toList();
      assertTrue(rows.size() <= (scripted.absent ? 0 : 1), () -> "Listed too often: " + rows);
      for (JobInfo job : rows) {
        listed++;
        holds(scripted.runs() >= job.errors().size(), "It has more errors than runs", job);
        holds(job.state() != SUCCEEDED || scripted.runs() >= job.attempts(), "It ran less", job);
      }
      if (rows.isEmpty() && !scripted.absent) {
        assertEquals(1, scripted.runs(), "Runs of " + scripted.name + ", which is in no list");
        notKept++;
      }
    }
    assertEquals(listed, all.size(), "Some listed jobs were never pushed.");
    long kept = all.stream().filter(job -> job.state() == SUCCEEDED).count();
    assertEquals(kept + notKept, admin.count(SUCCEEDED), "The count of SUCCEEDED");
  }

  private static void isInOrder(JobState state, List<JobInfo> jobs) {
    Comparator<JobInfo> order =
        state.hasEnded()
            ? Comparator.comparing((JobInfo job) -> job.endedAt().orElseThrow()).reversed()
            : Comparator.comparingInt(
                    (JobInfo job) -> state == READY ? job.options().priority() : 0)
                .thenComparing(JobInfo::dueAt);
    List<JobInfo> timed =
        jobs.stream().filter(job -> !state.hasEnded() || job.endedAt().isPresent()).toList();
    assertTrue(Comparators.isInOrder(timed, order), () -> "Out of order: " + timed);
  }

  private void queuesAgreeWith(JobState state, List<JobInfo> jobs) {
    assertEquals(
        jobs.stream().collect(Collectors.groupingBy(JobInfo::queue, Collectors.counting())),
        queues.stream()
            .filter(queue -> queue.count(state) > 0)
            .collect(Collectors.toMap(QueueInfo::name, queue -> queue.count(state))),
        "What queues() says of " + state);
  }

  private void isNotStranded(JobInfo job) {
    boolean paused =
        queues.stream().anyMatch(queue -> queue.paused() && queue.name().equals(job.queue()));
    boolean due =
        job.state() == READY || (job.state() == SCHEDULED && job.dueAt().isBefore(scenario.now()));
    holds(paused || !due, "It is due, but nothing runs it", job);
    holds(job.state() != RUNNING, "It never ends", job);
  }

  private static void attemptsFit(JobInfo job) {
    int most = job.options().maxAttempts().orElse(Integer.MAX_VALUE);
    int lastFailed =
        job.errors().isEmpty() ? 0 : job.errors().get(job.errors().size() - 1).attempt();
    boolean fits =
        switch (job.state()) {
          case SUCCEEDED -> job.attempts() >= 1;
          case DEAD -> job.attempts() >= 1 && job.attempts() == lastFailed;
          case SCHEDULED, BLOCKED, READY ->
              job.attempts() < most && (job.attempts() == 0 || job.attempts() == lastFailed);
          case RUNNING, CANCELLED -> job.attempts() >= 0;
        };
    holds(fits && job.attempts() <= most, "Its attempts and errors do not fit its state", job);
  }

  private static void timesFit(JobInfo job) {
    // A backend need not time a job that simply succeeds.
    holds(
        job.state() == SUCCEEDED || job.endedAt().isPresent() == job.state().hasEnded(),
        "Its end does not fit its state",
        job);
    List<Instant> life =
        Stream.of(Optional.of(job.pushedAt()), job.startedAt(), job.endedAt())
            .flatMap(Optional::stream)
            .toList();
    holds(Comparators.isInOrder(life, Comparator.naturalOrder()), "Its times run backwards", job);
    holds(!job.dueAt().isBefore(job.pushedAt()), "It was due before its push", job);
  }

  private static void holds(boolean condition, String complaint, JobInfo job) {
    assertTrue(condition, () -> complaint + ": " + job);
  }
}

package dev.siding.test;

import static dev.siding.test.Scenario.LATER;
import static dev.siding.test.Scenario.LONG;
import static dev.siding.test.Scenario.PLAIN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.Queues;
import dev.siding.inline.InlineQueue;
import dev.siding.test.QueueContract.Feature;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import org.junit.jupiter.api.function.Executable;

/** Checks that a backend refuses a feature by name, and takes no job in doing so. */
record Refusals(Scenario scenario) {
  void check(Feature feature) {
    Runnable check =
        switch (feature) {
          case NAMED_QUEUES -> () -> option(PLAIN.queue("mail"));
          case PRIORITIES -> () -> option(PLAIN.priority(1));
          case DELAYS ->
              () -> List.of(LATER, PLAIN.at(scenario.now().plus(LONG))).forEach(this::option);
          case RETRIES -> () -> option(PLAIN.maxAttempts(2));
          case TIMEOUTS -> () -> option(PLAIN.timeout(LONG));
          case META -> () -> option(PLAIN.meta("tenant", "acme"));
          case HANDLES -> this::handles;
          case ADMIN -> () -> refused("admin", scenario::admin);
          case PAUSE ->
              () ->
                  refused(
                      scenario.has(Feature.ADMIN) ? "pause" : "admin",
                      () -> scenario.admin().pause(JobOptions.DEFAULT_QUEUE));
          case CONTEXT -> this::context;
          case UNIQUE ->
              () -> List.of(PLAIN.unique("key"), PLAIN.coalesce("key")).forEach(this::option);
          case LIMITS ->
              () ->
                  List.of(
                          PLAIN.ordered("key"),
                          PLAIN.concurrency("key", 1),
                          PLAIN.rate("key", 1, LONG))
                      .forEach(this::option);
          case WORKFLOWS -> this::workflows;
        };
    check.run();
    scenario.runAnother();
    for (ScriptedJob job : scenario.jobs) {
      assertFalse(job.absent && job.runs() > 0, "A refused job ran.");
    }
  }

  private void option(JobOptions options) {
    Queue queue = scenario.queue();
    // The one exception to refusing: its purpose is to run every job now, once.
    if (queue instanceof InlineQueue) {
      ScriptedJob job = scenario.newJob("at once").failing(1);
      assertThrows(QueueException.class, () -> queue.push(job.probe, options));
      assertEquals(1, job.runs());
      return;
    }
    String name = options.names().get(0);
    Job plain = scenario.newJob("plain").toBeRefused().probe;
    Job own = scenario.newJob("with its own").withOwn(options).toBeRefused().probe;
    refused(name, () -> queue.push(plain, options));
    refused(name, () -> queue.push(own));
    refused(name, () -> queue.pushAll(List.of(own, plain)));
  }

  private void handles() {
    ScriptedJob job = scenario.newJob("untracked");
    JobHandle handle = scenario.push(job, PLAIN);
    refused("id", handle::id);
    refused("state", handle::state);
    refused("info", handle::info);
    refused("cancel", handle::cancel);
    refused("await", () -> handle.await(Duration.ZERO));
    refused("find", () -> scenario.queue().find("1"));
    scenario.awaitRuns(1, job);
  }

  private void workflows() {
    option(PLAIN.afterIds(List.of("1")));
    option(PLAIN.batch("1"));
    Job job = scenario.newJob("atomic").toBeRefused().probe;
    refused("pushAtomically", () -> scenario.queue().pushAtomically(all -> all.push(job)));
    refused("pushBatch", () -> scenario.queue().pushBatch(batch -> batch.push(job)));
    refused("findBatch", () -> scenario.queue().findBatch("1"));
  }

  private void context() {
    refusedAtStart("services", Queues.builder().service(String.class, "a service"));
    refusedAtStart("run interceptors", Queues.builder().aroundRun((job, next) -> next.run()));
    refusedAtStart("error handler", Queues.builder().errorHandler(scenario.failures::add));
  }

  private void refusedAtStart(String name, Queues.Builder builder) {
    refused(name, () -> scenario.contract.open(builder, new Properties()).close());
  }

  private static void refused(String name, Executable request) {
    String message =
        String.valueOf(
            assertThrows(
                    UnsupportedOperationException.class,
                    request,
                    "The backend does not declare the feature, so it must refuse " + name + ".")
                .getMessage());
    assertTrue(
        Pattern.compile("\\b" + name + "\\b").matcher(message).find(),
        () -> "The refusal must name " + name + ", but says: " + message);
  }
}

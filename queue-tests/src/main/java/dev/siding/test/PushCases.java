package dev.siding.test;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.siding.test.QueueContract.Feature.CONTEXT;
import static dev.siding.test.Scenario.NEW_THREAD;
import static dev.siding.test.Scenario.PLAIN;
import static java.util.concurrent.CompletableFuture.runAsync;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.collect.Lists;
import dev.siding.Job;
import dev.siding.JobContext;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Pushing, and what a running job is given. */
interface PushCases {
  @Test
  default void aPushedJobRunsOnce(Scenario scenario) {
    scenario.queue().push(scenario.newJob("first").probe);
    scenario.awaitOrder("first");

    scenario.runAnother();
    scenario.awaitOrder("first", "another");
  }

  @Test
  default void pushAllRunsEachJobOnce(Scenario scenario) {
    List<ScriptedJob> jobs = scenario.newJobs(60);

    scenario.queue().pushAll(List.of());
    scenario.queue().pushAll(Lists.transform(jobs, job -> job.probe));

    jobs.forEach(job -> scenario.awaitRuns(1, job));
  }

  @Test
  @SuppressWarnings("StreamToIterable") // An iterable that can be read once is the point.
  default void pushAllReadsItsJobsOnlyOnce(Scenario scenario) {
    List<ScriptedJob> jobs = scenario.newJobs(3);
    Stream<Job> once = jobs.stream().map(job -> job.probe);

    scenario.queue().pushAll(once::iterator);

    jobs.forEach(job -> scenario.awaitRuns(1, job));
  }

  @Test
  default void jobsPushedFromManyThreadsEachRunOnce(Scenario scenario) {
    scenario.settings.setProperty("siding.workers", "4");
    List<ScriptedJob> jobs = scenario.newJobs(80);

    List<CompletableFuture<Void>> pushers = new ArrayList<>();
    for (List<ScriptedJob> share : Lists.partition(jobs, 20)) {
      pushers.add(
          runAsync(() -> share.forEach(job -> scenario.queue().push(job.probe)), NEW_THREAD));
    }
    pushers.forEach(CompletableFuture::join);

    jobs.forEach(job -> scenario.awaitRuns(1, job));
  }

  @Test
  default void aJobCanPushAnother(Scenario scenario) {
    ScriptedJob child = scenario.newJob("child");

    scenario
        .queue()
        .push(scenario.newJob("parent").doing(() -> scenario.queue().push(child.probe)).probe);

    scenario.awaitOrder("parent", "child");
  }

  @Test
  @SuppressWarnings("NullAway")
  default void aNullJobIsRefused(Scenario scenario) {
    assertThrows(NullPointerException.class, () -> scenario.queue().push(null));
    assertThrows(NullPointerException.class, () -> scenario.queue().push(null, PLAIN));

    scenario.runAnother();
  }

  @Test
  default void aPushInterceptorCanRefuseAJob(Scenario scenario) {
    ScriptedJob banned = scenario.newJob("banned").toBeRefused();
    scenario.builder.aroundPush(
        (job, options, next) -> {
          checkArgument(!job.equals(banned.probe), "banned");
          next.accept(options);
        });

    assertThrows(IllegalArgumentException.class, () -> scenario.queue().push(banned.probe));

    scenario.runAnother();
    scenario.awaitOrder("another");
  }

  @Test
  @Needs(CONTEXT)
  default void aJobGetsTheQueuesServices(Scenario scenario) {
    StringBuilder service = new StringBuilder();
    scenario.builder.service(Appendable.class, service);

    assertSame(
        service, scenario.seenByAJob(PLAIN, () -> JobContext.current().service(Appendable.class)));
  }

  @Test
  @Needs(CONTEXT)
  default void aJobsContextLeadsToItsQueue(Scenario scenario) {
    ScriptedJob child = scenario.newJob("child");

    scenario.push(
        scenario.newJob("parent").doing(() -> JobContext.current().queue().push(child.probe)),
        PLAIN);

    scenario.awaitOrder("parent", "child");
  }

  @Test
  @Needs(CONTEXT)
  default void theFirstRunInterceptorIsOutermost(Scenario scenario) {
    for (String name : List.of("outer", "inner")) {
      scenario.builder.aroundRun(
          (job, next) -> {
            scenario.order.add(name);
            next.run();
            scenario.order.add("/" + name);
          });
    }

    scenario.queue().push(scenario.newJob("job").probe);

    scenario.awaitOrder("outer", "inner", "job", "/inner", "/outer");
  }
}

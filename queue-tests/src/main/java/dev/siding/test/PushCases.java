package dev.siding.test;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.siding.test.QueueContract.Feature.CONTEXT;
import static dev.siding.test.Trial.NEW_THREAD;
import static dev.siding.test.Trial.PLAIN;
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
  default void aPushedJobRunsOnce(Trial trial) {
    trial.queue().push(trial.script("first").job);
    trial.awaitOrder("first");

    trial.runAnother();
    trial.awaitOrder("first", "another");
  }

  @Test
  default void pushAllRunsEachJobOnce(Trial trial) {
    List<Script> scripts = trial.scripts(60);

    trial.queue().pushAll(List.of());
    trial.queue().pushAll(Lists.transform(scripts, script -> script.job));

    scripts.forEach(script -> trial.awaitRuns(1, script));
  }

  @Test
  @SuppressWarnings("StreamToIterable") // An iterable that can be read once is the point.
  default void pushAllReadsItsJobsOnlyOnce(Trial trial) {
    List<Script> scripts = trial.scripts(3);
    Stream<Job> once = scripts.stream().map(script -> script.job);

    trial.queue().pushAll(once::iterator);

    scripts.forEach(script -> trial.awaitRuns(1, script));
  }

  @Test
  default void jobsPushedFromManyThreadsEachRunOnce(Trial trial) {
    trial.settings.setProperty("siding.workers", "4");
    List<Script> scripts = trial.scripts(80);

    List<CompletableFuture<Void>> pushers = new ArrayList<>();
    for (List<Script> share : Lists.partition(scripts, 20)) {
      pushers.add(
          runAsync(() -> share.forEach(script -> trial.queue().push(script.job)), NEW_THREAD));
    }
    pushers.forEach(CompletableFuture::join);

    scripts.forEach(script -> trial.awaitRuns(1, script));
  }

  @Test
  default void aJobCanPushAnother(Trial trial) {
    Script child = trial.script("child");

    trial.queue().push(trial.script("parent").doing(() -> trial.queue().push(child.job)).job);

    trial.awaitOrder("parent", "child");
  }

  @Test
  @SuppressWarnings("NullAway")
  default void aNullJobIsRefused(Trial trial) {
    assertThrows(NullPointerException.class, () -> trial.queue().push(null));
    assertThrows(NullPointerException.class, () -> trial.queue().push(null, PLAIN));

    trial.runAnother();
  }

  @Test
  default void aPushInterceptorCanRefuseAJob(Trial trial) {
    Script banned = trial.script("banned").toBeRefused();
    trial.builder.aroundPush(
        (job, options, next) -> {
          checkArgument(!job.equals(banned.job), "banned");
          next.accept(options);
        });

    assertThrows(IllegalArgumentException.class, () -> trial.queue().push(banned.job));

    trial.runAnother();
    trial.awaitOrder("another");
  }

  @Test
  @Needs(CONTEXT)
  default void aJobGetsTheQueuesServices(Trial trial) {
    StringBuilder service = new StringBuilder();
    trial.builder.service(Appendable.class, service);

    assertSame(
        service, trial.seenByAJob(PLAIN, () -> JobContext.current().service(Appendable.class)));
  }

  @Test
  @Needs(CONTEXT)
  default void aJobsContextLeadsToItsQueue(Trial trial) {
    Script child = trial.script("child");

    trial.push(
        trial.script("parent").doing(() -> JobContext.current().queue().push(child.job)), PLAIN);

    trial.awaitOrder("parent", "child");
  }

  @Test
  @Needs(CONTEXT)
  default void theFirstRunInterceptorIsOutermost(Trial trial) {
    for (String name : List.of("outer", "inner")) {
      trial.builder.aroundRun(
          (job, next) -> {
            trial.order.add(name);
            next.run();
            trial.order.add("/" + name);
          });
    }

    trial.queue().push(trial.script("job").job);

    trial.awaitOrder("outer", "inner", "job", "/inner", "/outer");
  }
}

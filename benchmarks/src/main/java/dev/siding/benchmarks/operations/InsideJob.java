package dev.siding.benchmarks.operations;

import com.google.common.base.CaseFormat;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.benchmarks.application.Backend;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;

/** A job that times calls to its own context, and leaves the nanoseconds for one as its result. */
record InsideJob(Call call, int times) implements Job {
  private interface Action {
    void on(JobContext job, int count) throws Exception;
  }

  @SuppressWarnings("ImmutableEnumChecker") // The actions keep no state.
  enum Call {
    CHECKPOINT((job, count) -> job.checkpoint("page " + count)),
    CURSOR((job, count) -> Operation.kept = job.cursor()),
    STEP((job, count) -> job.step("step " + count, () -> {})),
    PROGRESS((job, count) -> job.progress(count, Integer.MAX_VALUE)),
    RESULT((job, count) -> job.result("done")),
    PUSH_TO_BATCH((job, count) -> job.pushToBatch(Fixture.JOB));

    private final Action action;

    Call(Action action) {
      this.action = action;
    }
  }

  static List<Operation> operations() {
    return Stream.of(Call.values())
        .map(
            call ->
                new Operation(
                    "job." + CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, call.name()),
                    EnumSet.allOf(Backend.class),
                    fixture -> new InsideJob(call, fixture.callsInJob()).nanosIn(fixture)))
        .toList();
  }

  private double nanosIn(Fixture fixture) {
    List<JobHandle> pushed = new ArrayList<>();
    fixture.queue.pushBatch(members -> pushed.add(members.push(this, Fixture.NOW)));
    return Double.parseDouble(fixture.succeeded(pushed.get(0)).info().result().orElseThrow());
  }

  @Override
  public void run() throws Exception {
    JobContext job = JobContext.current();
    long nanos =
        Operation.time(
            () -> {
              for (int count = 0; count < times; count++) {
                call.action.on(job, count);
              }
            });
    job.result(Double.toString((double) nanos / times));
  }
}

package dev.siding.benchmarks.operations;

import static com.google.common.base.Preconditions.checkState;
import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.READY;
import static dev.siding.JobState.SCHEDULED;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.benchmarks.application.Backend.TEST;
import static dev.siding.benchmarks.operations.Fixture.JOB;
import static dev.siding.benchmarks.operations.Fixture.LATER;
import static dev.siding.benchmarks.operations.Fixture.NOW;
import static dev.siding.benchmarks.operations.Operation.call;
import static dev.siding.benchmarks.operations.Operation.prepared;
import static dev.siding.benchmarks.operations.Operation.read;

import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.QueueAdmin;
import dev.siding.admin.JobFilter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongBiFunction;
import java.util.stream.Stream;

/** Every public operation that does more than return a field. */
final class OperationList {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Duration SECOND = Duration.ofSeconds(1);

  private static final List<Operation> QUEUE =
      List.of(
          call("push", s -> s.queue.push(JOB)),
          call("push, in a transaction", s -> s.application.inTransaction(q -> q.push(JOB))),
          push("priority", s -> NOW.priority(1)),
          push("delay", s -> LATER),
          push("unique", s -> NOW.unique(s.newKey())),
          push("coalesce", s -> NOW.coalesce(s.newKey())),
          push("ordered", s -> NOW.ordered(s.newKey())),
          push("ordered, busy key", s -> NOW.ordered(Fixture.BUSY_KEY)),
          push("concurrency", s -> NOW.concurrency(s.newKey(), 2)),
          push("rate", s -> NOW.rate(s.newKey(), 10, SECOND)),
          push("after", s -> NOW.after(s.member)).notInline(),
          push("batch", s -> NOW.batch(s.batch.id())).notInline(),
          call("pushAll", s -> s.queue.pushAll(s.list)).perJob(),
          call("pushAtomically", s -> s.push(s.list, NOW)).perJob(),
          call("pushBatch", s -> s.queue.pushBatch(all -> all.pushAll(s.list))).perJob(),
          read("submit, join", s -> s.queue.submit(() -> JOB).join()),
          read(
              "asExecutor, join",
              s -> CompletableFuture.supplyAsync(() -> JOB, s.queue.asExecutor()).join()),
          onNewJob("find", (s, job) -> s.queue.find(job.id()).isPresent()),
          read("findBatch", s -> s.queue.findBatch(s.batch.id()).orElseThrow()).notInline(),
          read("batch.progress", s -> s.batch.progress()).notInline());

  private static final List<Operation> HANDLE =
      List.of(
          onNewJob("handle.state", (s, job) -> job.state() != DEAD),
          onNewJob("handle.info", (s, job) -> job.info().id().equals(job.id())),
          onNewJob("handle.cancel", (s, job) -> job.cancel()).notInline(),
          read("push, handle.await", s -> s.run(JOB)));

  private static final List<Operation> ADMIN =
      List.of(
          read("count, ready", s -> s.admin.count(READY)),
          read("count, succeeded", s -> s.admin.count(SUCCEEDED)),
          read("queues", s -> s.admin.queues()),
          read("list, ready", s -> s.admin.list(JobFilter.in(READY))),
          read("list, dead", s -> s.admin.list(JobFilter.in(DEAD))),
          read("list, no match", s -> s.admin.list(JobFilter.in(READY).meta("no", "match"))),
          onNewJob("info", (s, job) -> s.admin.info(job.id()).isPresent()),
          read("why", s -> s.admin.why(s.member.id())),
          onNewJob("retry", (s, job) -> s.admin.retry(job.id())).notInline(),
          onNewJob("cancel", (s, job) -> s.admin.cancel(job.id())).notInline(),
          onNewJob("delete", (s, job) -> s.admin.delete(job.id())),
          call(
                  "pause, resume",
                  s -> {
                    s.admin.pause("later");
                    s.admin.resume("later");
                  })
              .notInline(),
          onAll("retryAll", (admin, all) -> admin.retryAll(all, total -> {})),
          onAll("cancelAll", (admin, all) -> admin.cancelAll(all, total -> {})),
          onAll("deleteAll", (admin, all) -> admin.deleteAll(all, total -> {})),
          read("deadGroups", s -> s.admin.deadGroups()),
          read("trouble", s -> s.admin.trouble()),
          read("activity", s -> s.admin.activity(MINUTE)),
          read("workers", s -> s.admin.workers()),
          read("schedules", s -> s.admin.schedules()),
          call("runNow", s -> checkState(s.admin.runNow(Fixture.SCHEDULE))).notInline(),
          read("batches", s -> s.admin.batches()),
          read("busyKeys", s -> s.admin.busyKeys()));

  private static final List<Operation> TEST_QUEUE =
      Stream.of(
              read("jobs", s -> s.test().jobs()).perJob(s -> s.jobs),
              read("jobs(type)", s -> s.test().jobs(Fixture.Mail.class)).perJob(s -> s.jobs),
              call("drain, nothing due", s -> s.test().drain()),
              afterList("drain", NOW, s -> s.test().drain()),
              afterList("advance", NOW.delay(SECOND), s -> s.test().advance(MINUTE)))
          .map(operation -> operation.only(TEST))
          .toList();

  static final List<Operation> ALL =
      Stream.of(QUEUE, HANDLE, InsideJob.operations(), ADMIN, TEST_QUEUE)
          .flatMap(List::stream)
          .toList();

  /** Can be timed only once. */
  static final Operation CLOSE =
      call(
          "close, awaitClose",
          s -> {
            s.queue.close();
            s.queue.awaitClose();
          });

  private OperationList() {}

  private static Operation push(String option, Function<Fixture, JobOptions> options) {
    return call("push, " + option, s -> s.queue.push(JOB, options.apply(s)));
  }

  private static Operation onNewJob(String name, BiPredicate<Fixture, JobHandle> works) {
    return prepared(
        name,
        s -> {
          JobHandle job = s.queue.push(JOB, LATER);
          return () -> checkState(works.test(s, job), "%s did nothing.", name);
        });
  }

  private static Operation onAll(String name, ToLongBiFunction<QueueAdmin, JobFilter> change) {
    return afterList(
            name,
            LATER,
            s -> {
              long changed = change.applyAsLong(s.admin, Fixture.pushed(SCHEDULED));
              checkState(changed == s.list.size(), "%s changed %s jobs.", name, changed);
            })
        .notInline();
  }

  private static Operation afterList(String name, JobOptions options, Consumer<Fixture> call) {
    return prepared(
            name,
            s -> {
              s.push(s.list, options);
              return () -> call.accept(s);
            })
        .perJob();
  }
}

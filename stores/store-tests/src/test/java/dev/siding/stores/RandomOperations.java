package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.QueueAdmin;
import dev.siding.Schedule;
import dev.siding.admin.JobFilter;
import dev.siding.admin.JobPage;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.lifecycle.Suspicion.Evidence;
import dev.siding.internal.recurring.RecurringJobs;
import dev.siding.spi.RecurringJob;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What {@link SameOnEveryStoreTest} does to a store. A new feature adds its operations here. */
final class RandomOperations {
  /** {@code action} returns what a user could see of it. A weight is a share of the steps. */
  record Operation(String name, int weight, Supplier<Object> action) {}

  /** Its backoff has no jitter, so that every store is given the same times. */
  record Wobbly(int failures, boolean hopeless, String text) implements Job {
    @Override
    public void run() throws IOException {
      if (JobContext.current().attempt() <= failures) {
        throw new IOException(text);
      }
    }

    @Override
    public Duration backoff(int attempt) {
      return Duration.ofSeconds(attempt);
    }

    @Override
    public boolean givesUpOn(Throwable error) {
      return hopeless;
    }
  }

  record Snoozer(int seconds) implements Job {
    @Override
    public void run() {
      JobContext.current().snooze(Duration.ofSeconds(seconds));
    }
  }

  private static final ImmutableList<String> QUEUES = ImmutableList.of("default", "mail", "mail-2");
  private static final ImmutableList<String> KEYS = ImmutableList.of("a", "b", "ü/'c'");
  private static final ImmutableList<String> TEXTS =
      ImmutableList.of("", "plain", "it's \"ü\" \\ 🚂\n");

  private final SteppedStore store;
  private final QueueAdmin admin;
  private final Random random;
  private final boolean keyed;
  private final KeyAudit audit;
  private final RecurringJobs schedules;

  /** With {@code keyed}, jobs also get keys, parents, batches and schedules. */
  RandomOperations(SteppedStore store, long seed, boolean keyed) {
    this.keyed = keyed;
    this.audit = new KeyAudit(store);
    this.schedules =
        store.schedules(
            new RecurringJob(
                "often", Schedule.every(Duration.ofSeconds(7)), new Wobbly(1, false, "")),
            new RecurringJob(
                "cron", Schedule.cron("*/20 * * * * *").overlap(true), new Parcel("")));
    this.store = store;
    this.admin = store.admin;
    this.random = new Random(seed);
  }

  private List<Operation> operations() {
    return List.of(
        new Operation("push", 6, this::push),
        new Operation("push a batch", keyed ? 1 : 0, this::pushBatch),
        new Operation("progress", keyed ? 1 : 0, () -> batch().map(Batch::progress)),
        new Operation("tick", keyed ? 1 : 0, schedules::tick),
        new Operation(
            "exchange",
            keyed ? 24 : 12,
            () -> store.runAndClaim(random.nextInt(5), pick(QUEUES), random.nextInt(5))),
        change("hand back", keyed ? 3 : 1, this::handBack),
        change(
            "lose",
            1,
            () ->
                store.abandon(
                    new Outcome.Lost(
                        random.nextBoolean() ? Evidence.ALONE : Evidence.SHARED, Duration.ZERO))),
        change("advance", 4, () -> store.advance(Duration.ofMillis(random.nextInt(3000)))),
        change("pause", 1, () -> admin.pause(pick(QUEUES))),
        change("resume", 3, () -> admin.resume(pick(QUEUES))),
        new Operation("cancel", 2, () -> admin.cancel(id())),
        new Operation("retry", 3, () -> admin.retry(id())),
        new Operation("delete", 1, () -> admin.delete(id())),
        new Operation("change all", 1, this::changeAll),
        new Operation("info", 2, () -> admin.info(id()).map(RandomOperations::describe)),
        new Operation("list", 2, () -> list(filter())),
        new Operation("count", 1, () -> admin.count(pick(List.of(JobState.values())))),
        new Operation("queues", 1, admin::queues));
  }

  private List<UnaryOperator<JobOptions>> optionChoices() {
    return List.of(
        options -> options.queue(pick(QUEUES)),
        options -> options.priority(random.nextInt(-2, 3)),
        options -> options.maxAttempts(random.nextInt(1, 4)),
        options -> options.meta("tenant", pick(TEXTS)),
        options ->
            random.nextBoolean()
                ? options.delay(Duration.ofMillis(random.nextInt(5000)))
                : options.at(store.now().plusMillis(random.nextInt(-2000, 5000))));
  }

  private List<UnaryOperator<JobOptions>> keyChoices() {
    return List.of(
        options -> random.nextBoolean() ? options.unique(pick(KEYS)) : options.coalesce(pick(KEYS)),
        options -> options.ordered(pick(KEYS)),
        options -> options.ordered(pick(KEYS)),
        options -> options.concurrency("one", 1),
        options -> options.concurrency("two", 2),
        options -> options.concurrency("changing", random.nextInt(1, 4)),
        options -> options.rate("slow", 2, Duration.ofSeconds(2)),
        options -> options.rate("changing", random.nextInt(1, 4), Duration.ofSeconds(1)),
        options ->
            options.afterIds(
                Stream.of(id(), id()).filter(id -> admin.info(id).isPresent()).toList()));
  }

  private Object push() {
    List<Job> jobs = Stream.generate(this::job).limit(1 + random.nextInt(3)).toList();
    JobOptions own = options();
    JobOptions options =
        batch().filter(any -> random.nextInt(4) == 0).map(it -> own.batch(it.id())).orElse(own);
    List<JobHandle> handles = new ArrayList<>();
    try {
      store.enqueuer.pushAtomically(
          all -> jobs.forEach(job -> handles.add(all.push(job, options))));
    } catch (PushException e) {
      return e.getMessage();
    }
    return options + " " + Lists.transform(handles, job -> job.id() + " " + job.duplicate());
  }

  private Object pushBatch() {
    Batch batch =
        store.enqueuer.pushBatch(
            members -> {
              for (int left = random.nextInt(4); left > 0; left--) {
                members.push(job(), options());
              }
              members.onSuccess(new Parcel("success"));
              members.onEnd(new Parcel("end"));
            });
    audit.batches.add(new KeyAudit.Callbacks(batch, store.lastId() - 1, store.lastId()));
    return batch.progress();
  }

  private void handBack() {
    store.abandon(Outcome.HANDED_BACK);
    audit.checkWaitsForPermits("slow");
  }

  /** The filter names a tenant, which no callback has. */
  private long changeAll() {
    JobFilter filter = JobFilter.in(pick(List.of(JobState.values()))).meta("tenant", pick(TEXTS));
    int matched = KeyAudit.all(admin, filter).size();
    long changed =
        switch (random.nextInt(3)) {
          case 0 -> admin.cancelAll(filter, done -> {});
          case 1 -> admin.retryAll(filter, done -> {});
          default -> admin.deleteAll(filter, done -> {});
        };
    assertThat(changed).as("changed by %s", filter).isLessThanOrEqualTo(matched);
    return changed;
  }

  private Optional<Batch> batch() {
    return Optional.ofNullable(Iterables.getLast(audit.batches, null))
        .map(KeyAudit.Callbacks::batch);
  }

  /** Runs all that is left. Snoozers never end, and dead jobs hold others up, so those go. */
  void drain() {
    QUEUES.forEach(admin::resume);
    int idle = 0;
    do {
      int before = store.ran.size();
      for (JobInfo job : audit.jobs(JobState.DEAD)) {
        if (audit.isCallback(job.id())) {
          admin.retry(job.id());
        } else {
          admin.delete(job.id());
        }
      }
      store.advance(Duration.ofSeconds(10));
      for (String queue : QUEUES) {
        store.runAndClaim(Integer.MAX_VALUE, queue, 100);
        audit.checkLimits();
        cancelSnoozers();
      }
      idle = store.ran.size() == before ? idle + 1 : 0;
    } while (idle < 3);
    audit.checkDrained();
  }

  private void cancelSnoozers() {
    List.copyOf(store.held).stream()
        .filter(claim -> claim.row.spec().type.equals(Snoozer.class.getName()))
        .forEach(claim -> admin.cancel(Long.toString(claim.row.id())));
  }

  /** Takes so many steps, and returns what each showed, then every job that is left. */
  List<String> play(int steps) {
    List<Operation> urn =
        operations().stream()
            .flatMap(each -> Collections.nCopies(each.weight(), each).stream())
            .toList();
    List<String> seen = new ArrayList<>();
    for (int step = 0; step < steps; step++) {
      Operation operation = pick(urn);
      seen.add(step + " " + operation.name() + ": " + operation.action().get());
      audit.checkLimits();
    }
    for (JobState state : JobState.values()) {
      seen.addAll(list(JobFilter.in(state)));
    }
    return seen;
  }

  static Operation change(String name, int weight, Runnable action) {
    return new Operation(
        name,
        weight,
        () -> {
          action.run();
          return "done";
        });
  }

  private Job job() {
    return random.nextInt(12) == 0
        ? new Snoozer(random.nextInt(5))
        : new Wobbly(random.nextInt(3), random.nextInt(6) == 0, pick(TEXTS));
  }

  private JobOptions options() {
    JobOptions options = JobOptions.defaults();
    for (UnaryOperator<JobOptions> choice : optionChoices()) {
      options = random.nextBoolean() ? choice.apply(options) : options;
    }
    for (UnaryOperator<JobOptions> choice : keyChoices()) {
      options = keyed && random.nextInt(5) == 0 ? choice.apply(options) : options;
    }
    return options;
  }

  /**
   * Mostly a recent job, which is likelier to be waiting or running. Sometimes no job; never a
   * callback.
   */
  private String id() {
    String id = Long.toString(store.lastId() + 1 - random.nextInt(random.nextBoolean() ? 10 : 60));
    return audit.isCallback(id) ? id() : id;
  }

  private JobFilter filter() {
    JobFilter filter = JobFilter.in(pick(List.of(JobState.values()))).limit(random.nextInt(3, 20));
    return pick(List.of(filter, filter.queue(pick(QUEUES)), filter.meta("tenant", pick(TEXTS))));
  }

  private List<String> list(JobFilter filter) {
    JobPage page = admin.list(filter);
    List<String> jobs = new ArrayList<>(Lists.transform(page.jobs(), RandomOperations::describe));
    page.next().ifPresent(next -> jobs.addAll(list(filter.after(next))));
    return jobs;
  }

  /** All but stack traces, which name the line of the test that ran the job. */
  private static String describe(JobInfo job) {
    return List.of(
            job.id(),
            job.state(),
            job.type(),
            job.arguments(),
            // A store keeps the value that holds, and not whether a default was spelled out.
            job.options().queue(job.queue()).priority(job.options().priority()),
            job.attempts(),
            job.pushedAt(),
            job.dueAt(),
            job.startedAt(),
            job.endedAt(),
            Lists.transform(
                job.errors(),
                error -> List.of(error.attempt(), error.at(), error.type(), error.message())))
        .toString();
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

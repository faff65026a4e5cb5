package dev.siding.stores;

import static dev.siding.JobState.BLOCKED;
import static dev.siding.JobState.CANCELLED;
import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.READY;
import static dev.siding.JobState.SCHEDULED;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.stores.RandomOperations.change;
import static dev.siding.stores.Running.LATER;
import static dev.siding.stores.Running.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.siding.Batch;
import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.QueueAdmin;
import dev.siding.admin.JobFilter;
import dev.siding.stores.AuditedJob.Failure;
import dev.siding.stores.AuditedJob.Work;
import dev.siding.stores.RandomOperations.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * What {@link SameOnEveryBackendTest} does through the public API, and what must hold of each call
 * on any backend. Where a queue comes to rest may not depend on the order of its runs, so keys that
 * go to whoever comes first are left to {@link RandomOperations}.
 */
final class RandomCalls {
  private static final ImmutableList<String> QUEUES = ImmutableList.of("default", "mail");
  private static final ImmutableList<String> KEYS = ImmutableList.of("a", "b");
  private static final String UNKNOWN = "987654321";

  private final ObservedQueue app;
  private final QueueAdmin admin;
  private final Random random;
  private final List<Operation> urn;
  private final Map<String, JobHandle> handles = new TreeMap<>();
  private final List<Batch> batches = new ArrayList<>();
  private final List<Runnable> checksAtRest = new ArrayList<>();
  private int named;

  RandomCalls(ObservedQueue app, long seed) {
    this.app = app;
    admin = app.admin;
    random = new Random(seed);
    urn =
        operations().stream()
            .flatMap(each -> Collections.nCopies(each.weight(), each).stream())
            .toList();
  }

  private List<Operation> operations() {
    return List.of(
        change("push plainly", 6, () -> app.queue.push(job())),
        change("push all", 3, () -> app.queue.pushAll(jobs())),
        new Operation("push", 6, () -> push(job(), options())),
        new Operation("push a unique job", 2, this::pushUnique),
        new Operation("push a child", 10, this::pushChild),
        change("push in order", 3, this::pushInOrder),
        change("push a batch", 2, this::pushBatch),
        change("pause", 2, () -> admin.pause(random.nextInt(4) == 0 ? "default" : "mail")),
        change("resume", 2, () -> QUEUES.forEach(admin::resume)),
        new Operation("cancel", 3, () -> admin.cancel(idOf(nameOfParent()))),
        new Operation("retry", 6, this::retry),
        new Operation("delete", 3, this::delete),
        new Operation("cancel all", 2, this::cancelAll),
        new Operation("retry all", 3, this::retryAll),
        new Operation("delete all", 4, this::deleteAll),
        change("prune", 2, this::prune),
        new Operation("look up", 5, this::lookUp),
        new Operation("handles", 1, this::handleStates),
        new Operation("batches", 1, () -> batches.stream().map(Batch::progress).toList()));
  }

  /** Makes one call, and returns what its caller saw. */
  String next() {
    Operation operation = pick(urn);
    return operation.name() + ": " + operation.action().get();
  }

  /** Checks what the last call did, once the queue has come to rest. */
  void check() {
    checksAtRest.forEach(Runnable::run);
    checksAtRest.clear();
    app.jobs.forEach((name, job) -> checkSuccess(name, job.state()));
  }

  private void checkSuccess(String name, JobState said) {
    assertThat(said == SUCCEEDED)
        .as("whether %s, which is said to be %s, succeeded", name, said)
        .isEqualTo(app.journal.succeeded.contains(name));
  }

  private String push(AuditedJob job, JobOptions options) {
    JobHandle handle = app.queue.push(job, options);
    if (handle.duplicate()) {
      return "duplicate of " + app.nameOf(handle.id());
    }
    handles.put(job.name(), handle);
    return job.name();
  }

  private String pushUnique() {
    String key = pick(KEYS);
    return push(job(), random.nextBoolean() ? options().unique(key) : options().coalesce(key));
  }

  private String pushChild() {
    List<String> names = Stream.generate(this::name).limit(random.nextInt(1, 3)).toList();
    boolean byHandle = random.nextBoolean() && handles.keySet().containsAll(names);
    JobOptions options =
        byHandle
            ? options().after(names.stream().map(handles::get).toArray(JobHandle[]::new))
            : options().afterIds(names.stream().map(this::idOf).toList());
    Map<String, String> parents =
        Maps.toMap(names, name -> app.jobs.containsKey(name) ? idOf(name) : "");
    // Only a handle can vouch for a job that is gone.
    boolean possible =
        names.stream()
            .allMatch(
                name ->
                    app.jobs.containsKey(name)
                        || (byHandle && app.journal.succeeded.contains(name)));
    try {
      String answer = push(job(parents), options) + " after " + names;
      assertThat(possible).as("whether %s had all its parents", answer).isTrue();
      return answer;
    } catch (PushException refused) {
      assertThat(possible).as("whether a child of %s was wrongly refused", names).isFalse();
      return "refused after " + names;
    }
  }

  private void pushInOrder() {
    JobOptions options = PLAIN.queue(pick(QUEUES)).ordered(pick(KEYS));
    if (random.nextBoolean()) {
      admin.pause(options.queue());
    }
    app.queue.pushAtomically(
        all -> jobs().forEach(job -> handles.put(job.name(), all.push(job, options))));
  }

  private void pushBatch() {
    batches.add(
        app.queue.pushBatch(
            batch -> {
              jobs().forEach(job -> handles.put(job.name(), batch.push(job, options())));
              batch.onSuccess(job());
              batch.onEnd(job());
            }));
  }

  private String retry() {
    String name = name(job -> job.state() == CANCELLED);
    boolean retried = admin.retry(idOf(name));
    if (retried) {
      checksAtRest.add(
          () -> assertThat(stateOf(name)).as("%s, once retried", name).isNotEqualTo(CANCELLED));
    }
    return name + " " + retried;
  }

  private String delete() {
    String name = nameOfParent();
    app.journal.deleted.add(name);
    return name + " " + admin.delete(idOf(name));
  }

  private String cancelAll() {
    return changeAll(
        filter(SCHEDULED, BLOCKED, READY),
        filter -> admin.cancelAll(filter, done -> {}),
        (before, now) -> {
          if (now.state() == CANCELLED && before.state() != CANCELLED) {
            assertThat(
                    before.options().afterIds().size() + before.options().batch().stream().count())
                .as("the parents and batch of %s, which did not match", app.describe(now))
                .isPositive();
          }
        });
  }

  private String retryAll() {
    return changeAll(
        filter(SCHEDULED, DEAD, CANCELLED),
        filter -> admin.retryAll(filter, done -> {}),
        (before, now) -> {
          if (before.state().hasEnded()) {
            assertThat(app.describe(now)).as("did not match").isEqualTo(app.describe(before));
          }
        });
  }

  private String deleteAll() {
    JobFilter filter = filter(SCHEDULED, BLOCKED, READY, READY, READY, SUCCEEDED, DEAD, CANCELLED);
    app.journal.deleted.addAll(matching(filter));
    return changeAll(filter, same -> admin.deleteAll(same, done -> {}), (before, now) -> {});
  }

  /** {@code checkOther} is given each job that did not match, before and after. */
  private String changeAll(
      JobFilter filter, ToLongFunction<JobFilter> change, BiConsumer<JobInfo, JobInfo> checkOther) {
    Map<String, JobInfo> before = app.jobs;
    Set<String> matched = matching(filter);
    long changed = change.applyAsLong(filter);
    assertThat(changed).as("changed, of %s", matched).isLessThanOrEqualTo(matched.size());
    checksAtRest.add(
        () -> {
          for (String other : Sets.difference(before.keySet(), Sets.union(matched, app.overdue))) {
            assertThat(app.jobs.keySet()).as("%s did not match", other).contains(other);
            checkOther.accept(before.get(other), app.jobs.get(other));
          }
        });
    return filter.state() + " " + changed + " of " + matched;
  }

  private Set<String> matching(JobFilter filter) {
    return Maps.filterValues(
            app.jobs,
            job ->
                job.state() == filter.state()
                    && (filter.queue() == null || filter.queue().equals(job.queue()))
                    && job.meta().entrySet().containsAll(filter.meta().entrySet()))
        .keySet();
  }

  private void prune() {
    Map<String, JobInfo> before = app.jobs;
    // Stores prune a finished batch by its age, and memory by the number of later ones.
    batches.clear();
    app.prune();
    checksAtRest.add(
        () ->
            assertThat(Maps.difference(before, app.jobs).entriesOnlyOnLeft().values())
                .as("pruned")
                .allMatch(job -> job.state() == SUCCEEDED || job.state() == CANCELLED));
  }

  private List<String> lookUp() {
    return Stream.generate(() -> idOf(name()))
        .limit(4)
        .map(
            id ->
                app.withNames(admin.why(id))
                    + admin.info(id).map(app::describe)
                    + app.queue.find(id).map(JobHandle::state))
        .toList();
  }

  /** Seldom called, so that many handles first look when their job is gone. */
  Map<String, JobState> handleStates() {
    Map<String, JobState> states = new TreeMap<>(Maps.transformValues(handles, JobHandle::state));
    states.forEach(this::checkSuccess);
    return states;
  }

  /** Deletes what pruning would not. */
  void deleteUnfinished() {
    app.journal.deleted.addAll(app.jobs.keySet());
    // Blocked jobs go first, or the others' removal would start them.
    Stream.of(BLOCKED, SCHEDULED, READY, DEAD)
        .forEach(state -> admin.deleteAll(JobFilter.in(state), done -> {}));
    QUEUES.forEach(admin::resume);
  }

  private List<AuditedJob> jobs() {
    return Stream.generate(this::job).limit(random.nextInt(1, 5)).toList();
  }

  private AuditedJob job() {
    return job(Map.of());
  }

  private AuditedJob job(Map<String, String> parents) {
    return new AuditedJob(
        "j%03d".formatted(++named),
        pick(List.of(Work.values())),
        random.nextBoolean() ? Failure.NONE : pick(List.of(Failure.values())),
        Map.copyOf(parents));
  }

  private JobOptions options() {
    JobOptions options = pick(List.of(PLAIN, PLAIN.queue("mail"), LATER));
    return random.nextInt(3) == 0 ? options.meta("tenant", pick(KEYS)) : options;
  }

  private JobFilter filter(JobState... states) {
    List<JobState> present =
        Stream.of(states).filter(state -> !matching(JobFilter.in(state)).isEmpty()).toList();
    JobFilter filter = JobFilter.in(present.isEmpty() ? states[0] : pick(present));
    return pick(
        List.of(filter, filter, filter.queue(pick(QUEUES)), filter.meta("tenant", pick(KEYS))));
  }

  /** Mostly a recent job. Sometimes one that is gone, or never was. */
  private String name() {
    List<String> names = app.ids.keySet().stream().sorted().toList();
    int back = random.nextInt(random.nextBoolean() ? 8 : 40);
    return back >= names.size() || random.nextInt(20) == 0
        ? UNKNOWN
        : names.get(names.size() - 1 - back);
  }

  /** Half of the time, a job of this kind if there is one. */
  private String name(Predicate<JobInfo> kind) {
    List<String> names = List.copyOf(Maps.filterValues(app.jobs, kind::test).keySet());
    return names.isEmpty() || random.nextBoolean() ? name() : pick(names);
  }

  private String nameOfParent() {
    return name(job -> app.isAwaited(app.nameOf(job.id())));
  }

  private String idOf(String name) {
    return app.ids.getOrDefault(name, UNKNOWN);
  }

  private JobState stateOf(String name) {
    return app.jobs.get(name).state();
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

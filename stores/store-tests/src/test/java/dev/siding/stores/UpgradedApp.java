package dev.siding.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.Queues;
import dev.siding.Schedule;
import dev.siding.admin.JobFilter;
import dev.siding.stores.UpgradedJobs.Card;
import dev.siding.stores.UpgradedJobs.Charge;
import dev.siding.stores.UpgradedJobs.Failing;
import dev.siding.stores.UpgradedJobs.Halt;
import dev.siding.stores.UpgradedJobs.Import;
import dev.siding.stores.UpgradedJobs.Plain;
import dev.siding.stores.UpgradedJobs.Voucher;
import dev.siding.stores.UpgradedJobs.Witness;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An application that obeys the lines of its standard input. It runs on the {@link Release} too, so
 * it uses only the API that was there.
 */
final class UpgradedApp {
  static final String SHOWN = "shown ";
  private static final Duration MAX_WAIT = Duration.ofMinutes(3);

  private final Queue queue;
  private final QueueAdmin admin;

  UpgradedApp(Queue queue) {
    this.queue = queue;
    this.admin = queue.admin();
  }

  public static void main(String[] args) throws Exception {
    Witness witness = new Witness(false, line -> System.out.println("job " + line));
    Queues.Builder builder =
        Queues.builder().service(Witness.class, witness).errorHandler(failure -> {});
    try (Queue queue = (args.length > 0 ? scheduled(builder) : builder).build()) {
      System.out.println("started");
      UpgradedApp app = new UpgradedApp(queue);
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = input.readLine();
          line != null && !line.equals("stop");
          line = input.readLine()) {
        app.obey(Splitter.on(' ').splitToList(line));
        System.out.println("did " + line + ".");
      }
    }
  }

  static Queues.Builder scheduled(Queues.Builder builder) {
    return builder.schedule("report", Schedule.every(Duration.ofDays(1)), new Plain("report"));
  }

  private void obey(List<String> words) throws SQLException {
    switch (words.get(0)) {
      case "everything" -> storeEverything(Integer.parseInt(words.get(1)));
      case "samples" -> storeSamples();
      case "dead" -> storeDead(words.get(1));
      case "push" -> pushEachWay(words.get(1));
      case "child-of" -> pushWithin(named("child").afterIds(List.of(id(words.get(1)))));
      case "retry" -> admin.retry(id(words.get(1)));
      case "cancel" -> admin.cancel(id(words.get(1)));
      case "delete" -> admin.delete(id(words.get(1)));
      case "show" -> shown().forEach(line -> System.out.println(SHOWN + line));
      default -> throw new IllegalArgumentException(words.toString());
    }
  }

  private static JobOptions named(String name) {
    return JobOptions.defaults().meta("name", name);
  }

  private static JobOptions paused(String name) {
    return named(name).queue("paused");
  }

  private static JobOptions later(String name) {
    return named(name).delay(Duration.ofDays(1));
  }

  private JobHandle push(JobOptions options) {
    return queue.push(new Plain(options.meta().get("name")), options);
  }

  private JobHandle run(Job job, JobOptions options) {
    JobHandle handle = queue.push(job, options);
    handle.await(MAX_WAIT);
    return handle;
  }

  private JobHandle succeed(String name) {
    return run(new Import(name, Halt.NONE), named(name));
  }

  private JobHandle storeDead(String name) {
    return run(new Import(name, Halt.FAIL), named(name).maxAttempts(3));
  }

  private void storeSamples() {
    admin.pause("paused");
    storeDead("dead");
    succeed("succeeded");
    Stream.of("a", "b", "c").forEach(name -> push(paused(name).priority(name.charAt(0))));
  }

  private void storeEverything(int failures) {
    admin.pause("paused");
    queue.push(new Failing("often", UpgradedJobs.ODD), named("often").maxAttempts(failures));
    run(new Failing("wordy", "\ud83d\ude00".repeat(2000)), named("wordy").maxAttempts(1));
    queue.push(new Import("retrying", Halt.FAIL), named("retrying").coalesce("resumed"));
    queue.push(new Import("running", Halt.HANG), named("running").concurrency("one", 1));
    queue.push(
        new Charge("t0ken", List.of(new Card("4111"), new Voucher(5))),
        paused("charge").priority(3).timeout(Duration.ofMinutes(1)).meta("odd", UpgradedJobs.ODD));
    storeKeys();
    storeDependencies();
    queue.pushBatch(
        batch -> {
          batch.push(new Plain("member"), named("member"));
          batch.push(new Failing("dead-member", ""), named("dead-member").maxAttempts(1));
          batch.push(new Plain("late-member"), paused("late-member"));
          batch.onSuccess(new Plain("on-success"));
          batch.onEnd(new Plain("on-end"));
        });
    admin.runNow("report");
    await()
        .atMost(MAX_WAIT)
        .ignoreExceptionsInstanceOf(NoSuchElementException.class)
        .until(
            () ->
                admin.count(JobState.DEAD) == 4
                    && admin.schedules().get(0).lastJob().isPresent()
                    && admin.list(JobFilter.in(JobState.READY).queue("default")).jobs().isEmpty()
                    && admin.count(JobState.RUNNING) == 1
                    && job("running").result().isPresent());
  }

  private void storeKeys() {
    push(named("limited").concurrency("one", 1));
    push(paused("unique").unique("u"));
    push(paused("coalesced").coalesce("c"));
    push(paused("first").ordered("o"));
    push(named("second").ordered("o"));
    push(named("rated").rate("r", 1, Duration.ofDays(1))).await(MAX_WAIT);
    push(named("over-rate").rate("r", 1, Duration.ofDays(1)));
  }

  private void storeDependencies() {
    JobHandle succeeded = succeed("succeeded");
    JobHandle waiting = push(later("waiting"));
    push(named("child").after(succeeded, storeDead("dead")));
    push(named("of-waiting").after(waiting)).cancel();
    push(later("of-succeeded").after(succeed("needed"))).cancel();
    JobHandle cancelled = push(later("cancelled"));
    push(named("of-cancelled").after(cancelled));
    cancelled.cancel();
    JobHandle deleted = push(later("deleted"));
    push(named("of-deleted").after(deleted));
    admin.delete(deleted.id());
    JobHandle pruned = succeed("pruned");
    push(later("of-pruned").after(pruned)).cancel();
    admin.delete(pruned.id());
    push(later("patient").after(succeed("kept")));
    succeed("unneeded");
  }

  private void pushEachWay(String name) throws SQLException {
    queue.push(new Plain(name + " plain"));
    JobHandle keyed = push(named(name + " keyed").unique(name).ordered("o").concurrency("c", 1));
    push(named(name + " child").after(keyed));
    push(later(name + "-later"));
    queue.pushBatch(
        batch -> {
          batch.push(new Plain(name + " member"));
          batch.onSuccess(new Plain(name + " callback"));
        });
    pushWithin(named(name + " within").unique("within " + name).after(keyed));
  }

  private void pushWithin(JobOptions options) throws SQLException {
    String url = System.getProperty("siding.url");
    if (!url.startsWith("jdbc:")) {
      push(options);
      return;
    }
    try (Connection transaction =
        Sql.connect(url.contains("sqlite") ? url + "?transaction_mode=IMMEDIATE" : url)) {
      transaction.setAutoCommit(false);
      queue.within(transaction).push(new Plain(options.meta().get("name")), options);
      transaction.setAutoCommit(true);
    }
  }

  Stream<JobInfo> jobs() {
    return Arrays.stream(JobState.values())
        .flatMap(state -> admin.list(JobFilter.in(state).limit(1000)).jobs().stream());
  }

  JobInfo job(String name) {
    return jobs().filter(job -> name.equals(job.meta().get("name"))).findFirst().orElseThrow();
  }

  String id(String name) {
    return job(name).id();
  }

  /** What the admin shows, less what changes with time, as lines of ASCII. */
  List<String> shown() {
    List<Object> all = new ArrayList<>();
    jobs().forEach(job -> all.addAll(List.of(job, admin.info(job.id()).orElseThrow())));
    admin
        .queues()
        .forEach(
            info -> all.add(List.of(info.name(), info.paused(), new TreeMap<>(info.counts()))));
    all.addAll(admin.deadGroups().groups());
    all.addAll(admin.batches());
    all.addAll(admin.schedules());
    all.addAll(admin.busyKeys());
    return all.stream().map(UpgradedApp::escaped).toList();
  }

  private static String escaped(Object value) {
    return value
        .toString()
        .chars()
        .mapToObj(c -> c >= ' ' && c <= '~' ? Character.toString(c) : "<" + c + ">")
        .collect(Collectors.joining());
  }
}

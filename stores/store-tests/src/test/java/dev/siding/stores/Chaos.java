package dev.siding.stores;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Range;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.Queues;
import dev.siding.admin.JobFilter;
import dev.siding.admin.QueueInfo;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.ChildJvm.Signal;
import dev.siding.stores.ChaosAudit.Verdict;
import dev.siding.stores.ChaosJobs.Failing;
import dev.siding.stores.ChaosJobs.Lasting;
import dev.siding.stores.ChaosJobs.Run;
import dev.siding.stores.ChaosPusher.Answer;
import dev.siding.stores.ChaosPusher.Push;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/**
 * Pushes jobs in slices while three worker processes run them. In the middle of each slice comes an
 * {@link Event}, and then unrelated work must still flow. The seed chooses the order, the victims
 * and the moments.
 */
final class Chaos implements AutoCloseable {
  private static final int WORKERS = 3;

  /** How long before a crash a job may have started, and still have been running. */
  private static final long LONGEST_JOB_MILLIS = 1000;

  private static final JobFilter TICKS =
      JobFilter.in(JobState.SUCCEEDED).queue(ChaosJobs.Tick.QUEUE);

  private static final Pattern CUT_OFF =
      Pattern.compile("could not renew its lease in time.*\\[(.+)]");

  enum Event {
    KILL,
    CRASH,
    /** Many jobs begin to fail at once. */
    STORM,
    /** A caller keeps its transaction open. */
    HOLD,
    /** The store goes back to a snapshot, under the living workers. */
    RESTORE
  }

  /** {@code maxWait} is how long a few unrelated jobs may take. */
  record Plan(
      int jobs,
      Multiset<Event> events,
      int failing,
      Duration lease,
      Duration maxWait,
      Duration limit,
      long seed) {
    static Plan of(int jobs, long seed) {
      Multiset<Event> events = EnumMultiset.create(List.of(Event.values()));
      events.add(Event.KILL, 1 + jobs / 75_000);
      events.add(Event.CRASH, jobs / 500_000);
      return new Plan(
          jobs,
          events,
          Math.max(100, jobs / 250),
          Duration.ofSeconds(5),
          Duration.ofSeconds(15),
          Duration.ofMinutes(10 + jobs / 100_000),
          seed);
    }
  }

  private final Stores store;
  private final Plan plan;
  private final Path directory;
  private final Random random;
  private final long deadline;
  private final BreakableStore database;
  private final ChaosAudit audit = new ChaosAudit();
  private final List<Path> journals = new ArrayList<>();
  private final Map<Integer, ChildJvm> workers = new TreeMap<>();
  private final ChaosFiles files;
  private final ChaosProbe probe;
  private Queue queue;
  private ChildJvm pusher;
  private int pushers;
  private boolean passed;
  private int ordered;

  Chaos(Stores store, Plan plan, Path directory) {
    this.store = store;
    this.plan = plan;
    this.directory = directory;
    random = new Random(plan.seed());
    deadline = System.nanoTime() + plan.limit().toNanos();
    files = new ChaosFiles(directory);
    probe = new ChaosProbe(plan.maxWait());
    database = BreakableStore.of(store, directory);
  }

  /** Arguments: the store, and perhaps a seed and a number of jobs. */
  public static void main(String[] args) throws IOException {
    Stores store = Stores.valueOf(args[0].toUpperCase(Locale.ROOT));
    Plan plan =
        Plan.of(
            args.length > 2 ? Integer.parseInt(args[2]) : 1_000_000,
            args.length > 1 ? Long.parseLong(args[1]) : 1);
    System.out.println(args[0] + ": " + plan);
    Path directory = Files.createTempDirectory("chaos");
    Stopwatch time = Stopwatch.createStarted();
    boolean passed = false;
    try (Chaos chaos = new Chaos(store, plan, directory)) {
      System.out.println(chaos.run());
      passed = chaos.passed;
    } catch (Exception | AssertionError e) {
      System.out.println(Throwables.getStackTraceAsString(e));
    }
    if (passed) {
      MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
      System.out.println("Passed in " + time + ".");
    } else {
      System.out.println("Failed after " + time + ". The run's files are in " + directory);
    }
    System.exit(passed ? 0 : 1);
  }

  Verdict run() throws Exception {
    audit.transactions = Stores.speaksSql(database.url());
    if (audit.transactions) {
      Sql.execute(database.url(), ChaosJobs.TABLE);
    }
    List<Event> events = new ArrayList<>(plan.events());
    Collections.shuffle(events, random);
    if (events.remove(Event.RESTORE)) {
      // While the store is still small enough to copy quickly.
      events.add(1, Event.RESTORE);
    }
    startMissingProcesses();
    queue.pushAll(Collections.nCopies(WORKERS, new Lasting(directory.resolve("end").toString())));
    for (int round = 0; round < events.size(); round++) {
      Event event = events.get(round);
      int slice = (plan.jobs() - ordered) / (events.size() - round);
      push(slice, event == Event.RESTORE);
      files.note(event.name());
      switch (event) {
        case KILL -> kill(List.of(Iterables.get(workers.keySet(), random.nextInt(WORKERS))));
        case CRASH -> crash();
        case STORM -> storm();
        case HOLD -> hold();
        case RESTORE -> restore(slice);
      }
      startMissingProcesses();
      probe.check(queue, 2, "after a " + event);
    }
    Verdict verdict = finish();
    files.note(verdict.toString());
    passed = verdict.violations().isEmpty();
    return verdict;
  }

  /** Returns once part of the slice has started. If {@code whole}, all of it is stored by then. */
  private void push(int slice, boolean whole) throws IOException {
    if (whole) {
      queue.admin().pause(JobOptions.DEFAULT_QUEUE);
    }
    long moment = ordered + (long) (slice * random.nextDouble(0.1, 0.6));
    ordered += slice;
    pusher.send(Integer.toString(slice));
    if (whole) {
      waiting("the pushes").until(() -> acknowledged(pushes()) == ordered);
      queue.admin().resume(JobOptions.DEFAULT_QUEUE);
    }
    waiting("jobs to start").until(() -> starts() >= moment);
  }

  private void storm() {
    audit.failing += plan.failing();
    queue.pushAll(IntStream.range(0, plan.failing()).mapToObj(Failing::new).toList());
    waiting("the storm to end")
        .pollInterval(Duration.ofMillis(250))
        .until(
            () -> {
              probe.check(queue, 1, "in a storm of failures");
              return queue.admin().count(JobState.DEAD) >= audit.failing / 2;
            });
  }

  private void hold() throws SQLException, InterruptedException {
    ChaosTransactions transactions = new ChaosTransactions(queue, database.url());
    if (store == Stores.POSTGRES) {
      transactions.holdRowsDuring(
          () ->
              Deployment.throughout(
                  plan.lease(), () -> probe.check(queue, 10, "beside an open transaction")));
    } else if (store == Stores.SQLITE) {
      transactions.holdFileFor(plan.lease().plusSeconds(1));
    }
    audit.heldTransactions++;
  }

  /** Nothing is pushed in between, so the restore undoes runs and loses no job. */
  private void restore(int slice) throws SQLException {
    long start = System.currentTimeMillis();
    Snapshot snapshot = Snapshot.take(database.url());
    audit.snapshots.add(Range.closed(start - plan.lease().toMillis(), System.currentTimeMillis()));
    long moment = Math.min(ordered, starts() + slice / 10);
    waiting("jobs to start").until(() -> starts() >= moment);
    snapshot.restore();
    // A claim from before the restore may start for half a lease after it.
    audit.restores.add(
        Range.closed(
            start - plan.lease().toMillis(),
            System.currentTimeMillis() + plan.lease().toMillis() / 2));
  }

  private Verdict finish() throws Exception {
    waiting("the last push").until(() -> acknowledged(pushes()) == plan.jobs());
    Files.createFile(directory.resolve("end"));
    QueueAdmin admin = queue.admin();
    // The states are counted one after another, so one look can miss a job on the move.
    waiting("the queue to drain")
        .pollInterval(Duration.ofMillis(100))
        .during(Duration.ofSeconds(1))
        .until(() -> admin.queues().stream().allMatch(Chaos::isDrained));
    waiting("a tick").until(() -> !KeyAudit.all(admin, TICKS).isEmpty());
    for (int worker : List.copyOf(workers.keySet())) {
      retireWorker(worker);
    }
    KeyAudit.all(admin, TICKS).forEach(tick -> audit.keys.ticks.add(tick.pushedAt()));
    audit.succeeded = admin.count(JobState.SUCCEEDED);
    for (QueueInfo other : admin.queues()) {
      if (!other.name().equals(JobOptions.DEFAULT_QUEUE)) {
        audit.succeeded -=
            KeyAudit.all(admin, JobFilter.in(JobState.SUCCEEDED).queue(other.name())).size();
      }
    }
    audit.dead = admin.count(JobState.DEAD);
    for (JobState state : JobState.values()) {
      KeyAudit.all(admin, JobFilter.in(state).queue(Lasting.QUEUE))
          .forEach(job -> audit.lasting.add(state));
    }
    audit.probes = probe.toString();
    retirePusher();
    for (int worker = 0; worker < journals.size(); worker++) {
      audit.runs.addAll(Run.readAll(journals.get(worker), worker));
    }
    if (audit.transactions) {
      audit.rows.addAll(Sql.numbers(database.url(), ChaosJobs.ROWS));
    }
    // The dead jobs are still there, and keep their stack traces.
    KeyAudit.orphans(new Database(database.url())).stream()
        .filter(name -> !name.startsWith("trace/"))
        .forEach(audit.keys.orphans::add);
    return audit.verdict();
  }

  private static boolean isDrained(QueueInfo queue) {
    return queue.name().equals(ChaosJobs.Tick.QUEUE)
        || Stream.of(JobState.SCHEDULED, JobState.BLOCKED, JobState.READY, JobState.RUNNING)
            .allMatch(state -> queue.count(state) == 0);
  }

  private void startMissingProcesses() throws IOException {
    if (queue == null) {
      queue = Queues.load(settings(0));
    }
    if (pusher == null) {
      int next = audit.pushes.stream().mapToInt(Push::end).max().orElse(0);
      pusher =
          Stores.child(ChaosPusher.class, settings(0))
              .args(Integer.toString(next), Long.toString(random.nextLong()))
              .start();
      pusher.send(Integer.toString(ordered - acknowledged(audit.pushes)));
    }
    while (workers.size() < WORKERS) {
      Path journal = Files.createFile(directory.resolve("journal-" + journals.size()));
      workers.put(
          journals.size(),
          Stores.child(ChaosJobs.class, settings(8))
              .option("-Xmx256m")
              .args(journal.toString())
              .start());
      journals.add(journal);
    }
    pusher.awaitLine("ready");
    workers.values().forEach(worker -> worker.awaitLine("ready"));
  }

  private void kill(List<Integer> victims) throws IOException {
    for (int victim : victims) {
      retireWorker(victim);
    }
    // A killed worker's claims stay as they are for a lease, which is time enough to read them.
    Set<Long> claims = new HashSet<>();
    if (queue == null) {
      queue = Queues.load(settings(0));
    }
    KeyAudit.all(queue.admin(), JobFilter.in(JobState.RUNNING))
        .forEach(job -> claims.add(Long.parseLong(job.id())));
    files.note("killed workers " + victims + ", and then found running " + claims);
    victims.forEach(victim -> audit.claimsAtKill.put(victim, claims));
  }

  private void crash() throws IOException, SQLException {
    long start = System.currentTimeMillis();
    if (store == Stores.SQLITE) {
      // The database is the processes that have it open. The next to open it recovers its log.
      queue.close();
      queue = null;
      retirePusher();
      kill(List.copyOf(workers.keySet()));
      // Every claim was a killed worker's, so the crash itself excuses nothing.
      audit.crashes.add(Range.closedOpen(start, start));
    } else {
      database.goAway();
      database.comeBack();
      audit.crashes.add(Range.closed(start - LONGEST_JOB_MILLIS, System.currentTimeMillis()));
    }
  }

  private void retire(String name, ChildJvm child) throws IOException {
    try (child) {
      if (child.isAlive()) {
        child.signal(Signal.KILL);
      }
      child.awaitExit();
      files.saveOutput(name, child);
      List<String> output = child.stdout();
      audit.pushes.addAll(ChaosPusher.read(output));
      audit.keys.spans.addAll(ChaosJobs.Span.read(output));
      audit.keys.errors.add(
          output.stream()
              .filter(line -> !line.startsWith("span ") && !line.startsWith("push "))
              .collect(Collectors.joining("\n", child.stderr(), "")));
    }
  }

  private void retireWorker(int number) throws IOException {
    retire("worker-" + number, workers.remove(number));
    CUT_OFF
        .matcher(Iterables.getLast(audit.keys.errors))
        .results()
        .flatMap(line -> Splitter.on(", ").splitToStream(line.group(1)))
        .forEach(id -> audit.cutOff.put(number, Long.valueOf(id)));
  }

  private void retirePusher() throws IOException {
    retire("pusher-" + pushers++, pusher);
    pusher = null;
  }

  private List<Push> pushes() {
    return Stream.concat(audit.pushes.stream(), ChaosPusher.read(pusher.stdout()).stream())
        .toList();
  }

  private static int acknowledged(List<Push> pushes) {
    return ChaosAudit.jobs(pushes, Answer.ACKNOWLEDGED);
  }

  private long starts() {
    return journals.stream().mapToLong(journal -> journal.toFile().length()).sum() / Run.BYTES;
  }

  private Properties settings(int threads) {
    return Stores.settings(
        database.url(),
        "siding.workers=" + threads,
        "siding.lease=" + plan.lease().toSeconds() + "s");
  }

  private ConditionFactory waiting(String what) {
    return Deployment.eventually()
        .alias(what)
        .atMost(Duration.ofNanos(Math.max(deadline - System.nanoTime(), 5_000_000_000L)))
        .failFast(
            () -> {
              checkState(System.nanoTime() - deadline < 0, "Out of time, waiting for %s.", what);
              for (ChildJvm child : Iterables.concat(workers.values(), List.of(pusher))) {
                if (!child.isAlive()) {
                  throw new IllegalStateException("A process ended by itself: " + child.stderr());
                }
              }
            });
  }

  @Override
  public void close() throws IOException, SQLException {
    try (database) {
      for (int worker : List.copyOf(workers.keySet())) {
        retireWorker(worker);
      }
      if (pusher != null) {
        retirePusher();
      }
      if (queue != null) {
        queue.close();
      }
      if (!passed) {
        files.saveStore(database);
      }
    }
  }
}

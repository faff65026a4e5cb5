package dev.siding.stores;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterables;
import com.google.common.collect.Range;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.Queues;
import dev.siding.admin.JobFilter;
import dev.siding.admin.QueueInfo;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.ChildJvm.Signal;
import dev.siding.stores.ChaosAudit.Verdict;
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
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/**
 * Pushes jobs in slices while three worker processes run them, and in the middle of each slice
 * kills a worker or crashes the database. The seed chooses the victims and the moments.
 */
final class Chaos implements AutoCloseable {
  private static final int WORKERS = 3;

  /** How long before a crash a job may have started, and still have been running. */
  private static final long LONGEST_JOB_MILLIS = 1000;

  private static final JobFilter TICKS =
      JobFilter.in(JobState.SUCCEEDED).queue(ChaosJobs.Tick.QUEUE);

  record Plan(int jobs, int kills, int crashes, Duration lease, Duration limit, long seed) {}

  private final Stores store;
  private final Plan plan;
  private final Path directory;
  private final Random random;
  private final long deadline;
  private final BreakableStore database;
  private final ChaosAudit audit = new ChaosAudit();
  private final List<Path> journals = new ArrayList<>();
  private final Map<Integer, ChildJvm> workers = new TreeMap<>();
  private ChildJvm pusher;
  private int ordered;

  Chaos(Stores store, Plan plan, Path directory) {
    this.store = store;
    this.plan = plan;
    this.directory = directory;
    random = new Random(plan.seed());
    deadline = System.nanoTime() + plan.limit().toNanos();
    database = BreakableStore.of(store, directory);
  }

  /** Arguments: the store, and perhaps a seed. */
  public static void main(String[] args) throws Exception {
    Stores store = Stores.valueOf(args[0].toUpperCase(Locale.ROOT));
    long seed = args.length > 1 ? Long.parseLong(args[1]) : 1;
    Plan plan = new Plan(1_000_000, 50, 5, Duration.ofSeconds(5), Duration.ofMinutes(20), seed);
    System.out.println(args[0] + ": " + plan);
    Path directory = Files.createTempDirectory("chaos");
    Verdict verdict;
    try (Chaos chaos = new Chaos(store, plan, directory)) {
      verdict = chaos.run();
    } finally {
      MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
    }
    System.out.println(verdict);
    System.exit(verdict.violations().isEmpty() ? 0 : 1);
  }

  Verdict run() throws Exception {
    audit.transactions = Stores.speaksSql(database.url());
    if (audit.transactions) {
      Sql.execute(database.url(), ChaosJobs.TABLE);
    }
    List<Boolean> crashes = new ArrayList<>(Collections.nCopies(plan.kills(), false));
    crashes.addAll(Collections.nCopies(plan.crashes(), true));
    Collections.shuffle(crashes, random);
    for (int round = 0; round < crashes.size(); round++) {
      startMissingProcesses();
      int slice = (plan.jobs() - ordered) / (crashes.size() - round);
      long moment = ordered + (long) (slice * random.nextDouble(0.1, 0.6));
      ordered += slice;
      pusher.send(Integer.toString(slice));
      waiting("jobs to start").until(() -> starts() >= moment);
      if (crashes.get(round)) {
        crash();
      } else {
        kill(List.of(Iterables.get(workers.keySet(), random.nextInt(WORKERS))));
      }
    }
    startMissingProcesses();
    return finish();
  }

  private Verdict finish() throws Exception {
    waiting("the last push").until(() -> acknowledged(pushes()) == plan.jobs());
    try (Queue queue = Queues.load(settings(0))) {
      QueueAdmin admin = queue.admin();
      // The states are counted one after another, so one look can miss a job on the move.
      waiting("the queue to drain")
          .during(Duration.ofSeconds(1))
          .until(() -> admin.queues().stream().allMatch(Chaos::isDrained));
      waiting("a tick").until(() -> !KeyAudit.all(admin, TICKS).isEmpty());
      for (int worker : List.copyOf(workers.keySet())) {
        retire(workers.remove(worker));
      }
      KeyAudit.all(admin, TICKS).forEach(tick -> audit.keys.ticks.add(tick.pushedAt()));
      audit.succeeded = admin.count(JobState.SUCCEEDED) - audit.keys.ticks.size();
    }
    retirePusher();
    for (int worker = 0; worker < journals.size(); worker++) {
      audit.runs.addAll(Run.readAll(journals.get(worker), worker));
    }
    if (audit.transactions) {
      audit.rows.addAll(Sql.numbers(database.url(), ChaosJobs.ROWS));
    }
    audit.keys.leftovers.addAll(KeyAudit.leftovers(new Database(database.url())));
    return audit.verdict();
  }

  private static boolean isDrained(QueueInfo queue) {
    return queue.name().equals(ChaosJobs.Tick.QUEUE)
        || Stream.of(JobState.SCHEDULED, JobState.BLOCKED, JobState.READY, JobState.RUNNING)
            .allMatch(state -> queue.count(state) == 0);
  }

  private void startMissingProcesses() throws IOException {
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
          Stores.child(ChaosJobs.class, settings(8)).args(journal.toString()).start());
      journals.add(journal);
    }
    pusher.awaitLine("ready");
    workers.values().forEach(worker -> worker.awaitLine("ready"));
  }

  private void kill(List<Integer> victims) throws IOException {
    for (int victim : victims) {
      retire(workers.remove(victim));
    }
    // A killed worker's claims stay as they are for a lease, which is time enough to read them.
    Set<Long> claims = new HashSet<>();
    try (Queue queue = Queues.load(settings(0))) {
      KeyAudit.all(queue.admin(), JobFilter.in(JobState.RUNNING))
          .forEach(job -> claims.add(Long.parseLong(job.id())));
    }
    victims.forEach(victim -> audit.claimsAtKill.put(victim, claims));
  }

  private void crash() throws IOException, SQLException {
    long start = System.currentTimeMillis();
    if (store == Stores.SQLITE) {
      // The database is the processes that have it open. The next to open it recovers its log.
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

  private void retire(ChildJvm child) throws IOException {
    try (child) {
      child.signal(Signal.KILL);
      child.awaitExit();
      audit.pushes.addAll(ChaosPusher.read(child.stdout()));
      audit.keys.spans.addAll(ChaosJobs.Span.read(child.stdout()));
      audit.keys.errors.add(child.stderr());
    }
  }

  private void retirePusher() throws IOException {
    retire(pusher);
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
      for (ChildJvm worker : workers.values()) {
        worker.close();
      }
      if (pusher != null) {
        pusher.close();
      }
    }
  }
}

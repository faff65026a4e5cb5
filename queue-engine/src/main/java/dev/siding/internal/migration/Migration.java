package dev.siding.internal.migration;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.QueueException;
import dev.siding.internal.coordination.Coordination;
import dev.siding.internal.lifecycle.BackendPolicy;
import dev.siding.internal.lifecycle.JobRecords;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.StoredHistory;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.lifecycle.WorkerKey;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Pager;
import dev.siding.internal.store.RowLock;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Text;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Makes format 2 of a store's jobs, by moving errors, steps and progress from rows to records. The
 * store has made its own part of the change, and left {@link #KEY} to say that this is to do. Each
 * row is converted in one transaction, so any process can go on after a crash.
 */
public final class Migration {
  public static final String KEY = "migration";

  /** A row of format 1 can have hundreds of kilobytes of notes. */
  private static final int PIECE = 100;

  private static final int MOST_CHARACTERS = 2_000_000;

  private static final long REMINDER_NANOS = Duration.ofSeconds(10).toNanos();
  private static final Duration LOOK = Duration.ofMillis(100);
  private static final String STEP = "step/";
  private static final String CURSOR = "cursor";

  private final JobRepository repository;
  private final StoreReader reader;
  private long converted;
  private boolean found;
  private long reminded = SystemClock.nanos();

  private Migration(SharedStore store) {
    this.repository =
        new JobRepository(
            store,
            Codec.IN_MEMORY,
            BackendPolicy.STORED,
            new StoredHistory(),
            Coordination::new,
            () -> {},
            deferred -> {});
    this.reader = repository.reader();
  }

  /**
   * Waits until no worker of format 1 is alive, since one would not see the steps that a job has
   * saved. Processes that only push have no lease, and go on working.
   *
   * @param snapshot reads the time, and the keys with a prefix
   */
  public static void awaitOldWorkers(Function<String, StoreReader.Snapshot> snapshot) {
    // The store may just have come back, so each gets a whole lease to show up.
    awaitOldWorkers(snapshot, snapshot.apply(WorkerKey.PREFIX).now());
  }

  private static void awaitOldWorkers(Function<String, StoreReader.Snapshot> snapshot, long since) {
    for (long reminder = SystemClock.nanos(); ; Uninterruptibles.sleepUninterruptibly(LOOK)) {
      StoreReader.Snapshot leases = snapshot.apply(WorkerKey.PREFIX);
      List<String> living =
          leases.keys().stream()
              .filter(WorkerKey::isFormat1)
              .map(WorkerKey::of)
              .filter(
                  worker ->
                      leases.now() - Math.max(worker.renewed(), since) <= worker.leaseMicros())
              .map(worker -> worker.id() + " (" + Text.printable(worker.process()) + ")")
              .toList();
      if (living.isEmpty()) {
        return;
      }
      if (Thread.currentThread().isInterrupted()) {
        throw new QueueException(
            "Interrupted while the migration to format 2 waited for older workers to stop.");
      }
      if (SystemClock.nanos() - reminder >= 0) {
        reminder += REMINDER_NANOS;
        Log.warn(
            "The migration to format 2 waits for the workers of the older Siding to stop: "
                + String.join(", ", living)
                + ". This queue starts once they have. Processes that only push may go on.");
      }
    }
  }

  /** For a store that is opened only to look. Returns it, or closes and refuses it. */
  public static SharedStore checkFinished(SharedStore store) {
    return closingOnFailure(
        store,
        () -> {
          throw new QueueException(
              "This store's migration to format 2 has not finished. Wait for it, or run: siding"
                  + " migrate");
        });
  }

  /** Returns the store once every job is in format 2, or closes it. */
  public static SharedStore finish(SharedStore store) {

    return closingOnFailure(
        store,
        () -> {
          // One may have started just before the store made its part.
          awaitOldWorkers(prefix -> store.reader().snapshot(Set.of(), prefix), 0);
          new Migration(store).run();
        });
  }

  private static SharedStore closingOnFailure(SharedStore store, Runnable ifUnfinished) {
    try {
      if (isUnfinished(store.reader())) {
        ifUnfinished.run();
      }
      return store;
    } catch (RuntimeException | Error e) {
      store.close();
      throw e;
    }
  }

  private static boolean isUnfinished(StoreReader reader) {
    return !reader.findKeys(List.of(KEY)).isEmpty();
  }

  private void run() {
    // An older process may retry a job meanwhile, and so move it to where a pass has been.
    pass();
    do {
      found = false;
      pass();
    } while (found);
    repository.run(unit -> unit.tx.deleteKeys(List.of(KEY)));
    if (converted > 0) {
      Log.info("The store is in format 2. This process converted " + converted + " jobs.");
    }
  }

  private void pass() {
    for (StoreReader.Head head : reader.snapshot(EnumSet.allOf(JobState.class), KEY).heads()) {
      Pager<JobRow> pager = Pager.ofRows(reader, head.partition(), PIECE);
      // Another process may finish first.
      for (boolean more = true; more && isUnfinished(reader); more = pager.hasMore()) {
        convert(pager.next());
        remind("goes on");
      }
    }
  }

  private void convert(List<JobRow> page) {
    List<JobRow> old = page.stream().filter(Migration::isFormat1).toList();
    if (!old.isEmpty()) {
      found = true;
      int longest = old.stream().mapToInt(row -> length(row.notes())).max().orElseThrow();
      for (List<JobRow> piece : Lists.partition(old, 1 + MOST_CHARACTERS / (1 + longest))) {
        converted += write(unit -> convert(unit, Lists.transform(piece, JobRow::id)));
      }
    }
    Iterators.partition(page.stream().flatMap(DependencyMigration::edgesOf).iterator(), PIECE)
        .forEachRemaining(
            edges ->
                write(
                    unit -> {
                      DependencyMigration.restore(unit, edges);
                      return 0;
                    }));
  }

  private static int length(Notes notes) {
    return notes.errors().stream()
            .mapToInt(error -> error.message().length() + error.stackTrace().length())
            .sum()
        + notes.saved().entrySet().stream()
            .mapToInt(saved -> saved.getKey().length() + saved.getValue().length())
            .sum();
  }

  @CanIgnoreReturnValue
  private int write(Function<UnitOfWork, Integer> work) {
    while (true) {
      try {
        return repository.write(work);
      } catch (StoreException e) {
        if (e.kind != StoreException.Kind.BUSY) {
          throw e;
        }
        remind("waits for a transaction that has locked some jobs");
      }
    }
  }

  private static int convert(UnitOfWork unit, List<Long> ids) {
    List<JobRow> rows =
        unit.tx.rows(ids, RowLock.WAIT).stream()
            .filter(Migration::isFormat1)
            .map(row -> convert(unit, row, row.notes()))
            .toList();
    unit.write(rows);
    return rows.size();
  }

  private void remind(String state) {
    if (SystemClock.nanos() - reminded > REMINDER_NANOS) {
      reminded = SystemClock.nanos();
      Log.info(
          "The migration to format 2 " + state + ". It has converted " + converted + " so far.");
    }
  }

  private static boolean isFormat1(JobRow row) {
    Notes notes = row.notes();
    return (!notes.errors().isEmpty() && notes.number(Notes.FAILURES) == 0)
        || notes.saved().entrySet().stream().anyMatch(saved -> recordOf(row, saved).isPresent());
  }

  /** The row's next version, with these notes less what goes to records. */
  static JobRow convert(UnitOfWork unit, JobRow row, Notes notes) {
    for (Map.Entry<String, String> saved : row.notes().saved().entrySet()) {
      Optional<JobRecord> record = recordOf(row, saved);
      if (record.isPresent()) {
        unit.records().add(List.of(record.get()));
        notes = row.resuming(notes.withSaved(saved.getKey(), null));
      }
    }
    if (notes.number(Notes.FAILURES) == 0) {
      for (JobInfo.FailedAttempt error : row.notes().errors()) {
        notes = unit.records().addError(row.id(), notes, error);
      }
    }
    return row.noting(notes);
  }

  /** Empty for a value that stays in the row. */
  private static Optional<JobRecord> recordOf(JobRow row, Map.Entry<String, String> saved) {
    String name = saved.getKey();
    String value = saved.getValue();
    if (name.startsWith(STEP)) {
      return Optional.of(JobRecords.stepDone(row.id(), name.substring(STEP.length())));
    }
    if (name.equals(CURSOR) || name.startsWith(CURSOR + "/")) {
      return Optional.of(
          JobRecords.cursor(
              row.id(), name.substring(Math.min(name.length(), CURSOR.length() + 1)), value));
    }
    if (name.equals(JobRecords.PROGRESS)) {
      long[] numbers = Splitter.on('/').splitToStream(value).mapToLong(Long::parseLong).toArray();
      return Optional.of(JobRecords.progress(row.id(), numbers[0], numbers[1]));
    }
    boolean succeeded = row.state() == JobState.SUCCEEDED || row.notes().has(Notes.Mark.COMMITTED);
    return name.equals(Notes.RESULT) && !succeeded
        ? Optional.of(JobRecords.result(row.id(), value))
        : Optional.empty();
  }
}

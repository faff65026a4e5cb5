package dev.siding.internal.lifecycle;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import dev.siding.JobInfo;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRecord.Kind;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.StoreReader;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What a job's records hold, and reading them. The names here are part of the stored format. */
public final class JobRecords {
  static final int MOST_STACK_TRACES = 10;
  public static final int MOST_ERRORS = 100;

  public static final String PROGRESS = "progress";
  public static final String RESULT = "result";
  private static final String CHECKPOINT = "checkpoint";

  private final ListMultimap<Long, JobRecord> byJob;
  private final Map<String, String> frames;

  /** A job mostly fails the same way each time, and its errors then share one string. */
  private final Map<StackTrace, String> joined = new HashMap<>();

  /** {@code records} are all that these jobs have of the kinds that {@link JobInfo} shows. */
  public JobRecords(StoreReader reader, List<JobRecord> records) {
    byJob = Multimaps.index(records, JobRecord::job);
    frames =
        Traces.read(
            reader,
            records.stream()
                .map(record -> record.field("frames"))
                .filter(hash -> !hash.isEmpty())
                .collect(Collectors.toSet()));
  }

  public static JobRecords of(StoreReader reader, List<JobRow> rows) {
    return new JobRecords(
        reader, reader.records(Lists.transform(rows, JobRow::id), Set.of(Kind.ERROR, Kind.STATUS)));
  }

  /** The error takes the place of the one a hundred before it. */
  static JobRecord error(
      long job, long number, JobInfo.FailedAttempt error, String trace, String frames) {
    return new JobRecord(
        job,
        Kind.ERROR,
        Long.toString(number % MOST_ERRORS),
        Map.of(
            "number", Long.toString(number),
            "attempt", Integer.toString(error.attempt()),
            "at", error.at().toString(),
            "type", error.type(),
            "message", error.message(),
            "trace", trace,
            "frames", frames));
  }

  /** The step with no name is the job outside its steps. */
  public static JobRecord cursor(long job, String step, String cursor) {
    return new JobRecord(job, Kind.STEP, step, Map.of("cursor", cursor));
  }

  public static Optional<String> cursorOf(JobRecord step) {
    return Optional.ofNullable(step.fields().get("cursor"));
  }

  public static JobRecord stepDone(long job, String step) {
    return new JobRecord(job, Kind.STEP, step, Map.of("done", "true"));
  }

  public static boolean isDone(JobRecord step) {
    return step.fields().containsKey("done");
  }

  public static JobRecord progress(long job, long done, long total) {
    return new JobRecord(
        job,
        Kind.STATUS,
        PROGRESS,
        Map.of("done", Long.toString(done), "total", Long.toString(total)));
  }

  public static JobRecord result(long job, String text) {
    return new JobRecord(job, Kind.STATUS, RESULT, Map.of("text", text));
  }

  /** Says that this claim has saved a new step or cursor. */
  public static JobRecord checkpoint(JobRow claimed) {
    return new JobRecord(
        claimed.id(), Kind.STATUS, CHECKPOINT, Map.of("claim", Integer.toString(claimed.claim())));
  }

  /** The ids of those running rows whose present claim has saved a new step or cursor. */
  static Set<Long> advanced(StoreReader reader, List<JobRow> running) {
    Set<JobRecord> stored =
        Set.copyOf(reader.records(Lists.transform(running, JobRow::id), Set.of(Kind.STATUS)));
    return running.stream()
        .filter(row -> stored.contains(checkpoint(row)))
        .map(JobRow::id)
        .collect(Collectors.toSet());
  }

  /** Oldest first. The row's brief stands in for a last error whose record is gone. */
  public List<JobInfo.FailedAttempt> errors(JobRow row) {
    long failures = row.notes().number(Notes.FAILURES);
    NavigableMap<Long, JobInfo.FailedAttempt> errors = new TreeMap<>();
    row.notes().lastError().ifPresent(brief -> errors.put(failures, brief));
    for (JobRecord record : byJob.get(row.id())) {
      if (record.kind() == Kind.ERROR) {
        long number = Long.parseLong(record.field("number"));
        errors.put(number, toError(record, number > failures - MOST_STACK_TRACES));
      }
    }
    // The job may have failed again since its row was read.
    return List.copyOf(errors.headMap(failures, true).values());
  }

  private JobInfo.FailedAttempt toError(JobRecord record, boolean withTrace) {
    return new JobInfo.FailedAttempt(
        Integer.parseInt(record.field("attempt")),
        Instant.parse(record.field("at")),
        record.field("type"),
        record.field("message"),
        withTrace
            ? joined.computeIfAbsent(
                new StackTrace(
                    record.field("trace"), frames.getOrDefault(record.field("frames"), "")),
                StackTrace::join)
            : "");
  }

  public Optional<JobInfo.Progress> progressOf(JobRow row) {
    return status(row, PROGRESS)
        .map(
            record ->
                new JobInfo.Progress(
                    Long.parseLong(record.field("done")), Long.parseLong(record.field("total"))));
  }

  public Optional<String> resultOf(JobRow row) {
    return Optional.ofNullable(row.notes().saved().get(Notes.RESULT))
        .or(() -> status(row, RESULT).map(record -> record.field("text")));
  }

  private Optional<JobRecord> status(JobRow row, String name) {
    return byJob.get(row.id()).stream()
        .filter(record -> record.kind() == Kind.STATUS && record.name().equals(name))
        .findFirst();
  }
}

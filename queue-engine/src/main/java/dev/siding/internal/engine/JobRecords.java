package dev.siding.internal.engine;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import dev.siding.JobInfo;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRecord.Kind;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Row;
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
final class JobRecords {
  static final int MOST_STACK_TRACES = 10;
  static final int MOST_ERRORS = 100;

  static final String PROGRESS = "progress";
  static final String RESULT = "result";
  private static final String CHECKPOINT = "checkpoint";

  private final ListMultimap<Long, JobRecord> byJob;
  private final Map<String, String> frames;

  /** A job mostly fails the same way each time, and its errors then share one string. */
  private final Map<StackTrace, String> joined = new HashMap<>();

  /** {@code records} are all that these jobs have of the kinds that {@link JobInfo} shows. */
  JobRecords(Catalog catalog, List<JobRecord> records) {
    byJob = Multimaps.index(records, JobRecord::job);
    frames =
        Traces.read(
            catalog,
            records.stream()
                .map(record -> record.field("frames"))
                .filter(hash -> !hash.isEmpty())
                .collect(Collectors.toSet()));
  }

  static JobRecords of(Catalog catalog, List<Row> rows) {
    return new JobRecords(
        catalog, catalog.records(Lists.transform(rows, Row::id), Set.of(Kind.ERROR, Kind.STATUS)));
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
  static JobRecord cursor(long job, String step, String cursor) {
    return new JobRecord(job, Kind.STEP, step, Map.of("cursor", cursor));
  }

  static Optional<String> cursorOf(JobRecord step) {
    return Optional.ofNullable(step.fields().get("cursor"));
  }

  static JobRecord stepDone(long job, String step) {
    return new JobRecord(job, Kind.STEP, step, Map.of("done", "true"));
  }

  static boolean isDone(JobRecord step) {
    return step.fields().containsKey("done");
  }

  static JobRecord progress(long job, long done, long total) {
    return new JobRecord(
        job,
        Kind.STATUS,
        PROGRESS,
        Map.of("done", Long.toString(done), "total", Long.toString(total)));
  }

  static JobRecord result(long job, String text) {
    return new JobRecord(job, Kind.STATUS, RESULT, Map.of("text", text));
  }

  /** Says that this claim has saved a new step or cursor. */
  static JobRecord checkpoint(Row claimed) {
    return new JobRecord(
        claimed.id(), Kind.STATUS, CHECKPOINT, Map.of("claim", Integer.toString(claimed.claim())));
  }

  /** The ids of those running rows whose present claim has saved a new step or cursor. */
  static Set<Long> advanced(Catalog catalog, List<Row> running) {
    Set<JobRecord> stored =
        Set.copyOf(catalog.records(Lists.transform(running, Row::id), Set.of(Kind.STATUS)));
    return running.stream()
        .filter(row -> stored.contains(checkpoint(row)))
        .map(Row::id)
        .collect(Collectors.toSet());
  }

  /** Oldest first. The row's brief stands in for a last error whose record is gone. */
  List<JobInfo.FailedAttempt> errors(Row row) {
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

  Optional<JobInfo.Progress> progressOf(Row row) {
    return status(row, PROGRESS)
        .map(
            record ->
                new JobInfo.Progress(
                    Long.parseLong(record.field("done")), Long.parseLong(record.field("total"))));
  }

  Optional<String> resultOf(Row row) {
    return Optional.ofNullable(row.notes().saved().get(Notes.RESULT))
        .or(() -> status(row, RESULT).map(record -> record.field("text")));
  }

  private Optional<JobRecord> status(Row row, String name) {
    return byJob.get(row.id()).stream()
        .filter(record -> record.kind() == Kind.STATUS && record.name().equals(name))
        .findFirst();
  }
}

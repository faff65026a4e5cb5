package dev.siding.internal.lifecycle;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import dev.siding.JobInfo;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Notes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The records that go with a transaction's changes to rows. They are gathered as each change is
 * decided, and written only if that change is applied.
 */
public final class RecordWriter {
  private static final int LONGEST_BRIEF = 200;

  private static final class Pending {
    final Map<String, JobRecord> errors = new HashMap<>();
    final List<JobRecord> others = new ArrayList<>();
    final Map<String, String> frames = new HashMap<>();
    @Nullable List<String> tracesBefore;
    List<String> traces = List.of();
  }

  private final UnitOfWork unit;
  private final Map<Long, Pending> pending = new HashMap<>();

  RecordWriter(UnitOfWork unit) {
    this.unit = unit;
  }

  private Pending of(long job) {
    return pending.computeIfAbsent(job, any -> new Pending());
  }

  public void add(Collection<JobRecord> records) {
    records.forEach(record -> of(record.job()).others.add(record));
  }

  /** Returns the notes that the job's row must have with this error. */
  public Notes addError(long job, Notes notes, JobInfo.FailedAttempt error) {
    Pending its = of(job);
    long number = notes.number(Notes.FAILURES) + 1;
    StackTrace trace = StackTrace.split(error.stackTrace());
    String hash = trace.hash();
    JobRecord record = JobRecords.error(job, number, error, trace.messages(), hash);
    its.errors.put(record.name(), record);
    List<String> traces = new ArrayList<>(Traces.usedBy(notes));
    if (its.tracesBefore == null) {
      its.tracesBefore = List.copyOf(traces);
    }
    if (!hash.isEmpty()) {
      its.frames.put(hash, trace.frames());
      traces.remove(hash);
      traces.add(hash);
    }
    its.traces =
        traces.subList(Math.max(0, traces.size() - JobRecords.MOST_STACK_TRACES), traces.size());
    return notes
        .withLastError(
            new JobInfo.FailedAttempt(
                error.attempt(),
                error.at(),
                error.type(),
                Ascii.truncate(error.message(), LONGEST_BRIEF, "..."),
                ""))
        .withSaved(Notes.FAILURES, Long.toString(number))
        .withSaved(Notes.TRACES, Strings.emptyToNull(String.join(" ", its.traces)));
  }

  /** Writes all but the records of rows that had moved on. */
  void write(List<Long> stale) {
    stale.forEach(pending::remove);
    List<JobRecord> records = new ArrayList<>();
    Map<String, String> frames = new HashMap<>();
    List<ListEntry> begun = new ArrayList<>();
    List<ListEntry> ended = new ArrayList<>();
    pending.forEach(
        (job, its) -> {
          records.addAll(its.errors.values());
          records.addAll(its.others);
          frames.putAll(its.frames);
          List<String> before = its.tracesBefore == null ? List.of() : its.tracesBefore;
          its.traces.stream()
              .filter(hash -> !before.contains(hash))
              .forEach(hash -> begun.add(Traces.use(hash, job)));
          before.stream()
              .filter(hash -> !its.traces.contains(hash))
              .forEach(hash -> ended.add(Traces.use(hash, job)));
        });
    unit.tx.putRecords(records);
    unit.repository.history.tracesChanged(unit, Traces.write(unit, frames), begun, ended);
  }
}

package dev.siding.internal.execution;

import com.google.common.collect.Maps;
import dev.siding.internal.lifecycle.JobRecords;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRecord.Kind;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.StoreReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A running job's steps, and what it has saved but not yet written. */
public final class SavedState {
  private final JobRow row;
  private final StoreReader reader;
  private final Map<String, JobRecord> unwritten = new HashMap<>();
  private @Nullable Map<String, JobRecord> steps;
  private @Nullable String result;

  SavedState(JobRow claimed, StoreReader reader) {
    this.row = claimed;
    this.reader = reader;
  }

  /** Read only once the job asks, and not at all if nothing came before this claim. */
  private Map<String, JobRecord> steps() {
    if (steps == null) {
      List<JobRecord> stored =
          row.version() <= 1 ? List.of() : reader.records(List.of(row.id()), Set.of(Kind.STEP));
      steps = new HashMap<>(Maps.uniqueIndex(stored, JobRecord::name));
    }
    return steps;
  }

  synchronized Optional<JobRecord> step(String name) {
    return Optional.ofNullable(steps().get(name));
  }

  synchronized void saveStep(JobRecord step) {
    if (!step.equals(steps().put(step.name(), step))) {
      save(step);
      save(JobRecords.checkpoint(row));
    }
  }

  synchronized void saveResult(String text) {
    result = text;
    save(JobRecords.result(row.id(), text));
  }

  synchronized void save(JobRecord record) {
    unwritten.put(record.kind() + "/" + record.name(), record);
  }

  public synchronized List<JobRecord> unwritten() {
    return List.copyOf(unwritten.values());
  }

  synchronized void written(List<JobRecord> records) {
    unwritten.values().removeAll(records);
  }

  public synchronized boolean hasSteps() {
    return steps != null && !steps.isEmpty();
  }

  /**
   * The last result goes in the row, which is written anyway. A record that another connection has
   * written would make the job's own transaction fail, if that is REPEATABLE READ.
   */
  public synchronized Notes succeeded(Notes notes) {
    return result == null ? notes : notes.withSaved(Notes.RESULT, result);
  }
}

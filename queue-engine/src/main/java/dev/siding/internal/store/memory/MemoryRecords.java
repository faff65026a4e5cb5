package dev.siding.internal.store.memory;

import dev.siding.internal.store.JobRecord;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The memory store's records. Errors share a fixed budget, in which the oldest give way. */
final class MemoryRecords {
  private static final long ROOM_FOR_ERRORS = 32 << 20;

  /** About what the objects around a record's text take. */
  private static final int OVERHEAD = 700;

  private record Name(JobRecord.Kind kind, String name) {
    Name(JobRecord record) {
      this(record.kind(), record.name());
    }
  }

  private final Map<Long, Map<Name, JobRecord>> byJob = new HashMap<>();
  private final Set<JobRecord> errors = new LinkedHashSet<>();
  private long errorBytes;

  Collection<JobRecord> of(long job) {
    return byJob.getOrDefault(job, Map.of()).values();
  }

  void put(JobRecord record) {
    JobRecord replaced =
        byJob.computeIfAbsent(record.job(), job -> new HashMap<>(2)).put(new Name(record), record);
    if (replaced != null) {
      uncount(replaced);
    }
    if (record.kind() == JobRecord.Kind.ERROR && errors.add(record)) {
      errorBytes += bytes(record);
    }
    while (errorBytes > ROOM_FOR_ERRORS) {
      JobRecord oldest = errors.iterator().next();
      uncount(oldest);
      byJob.computeIfPresent(
          oldest.job(),
          (job, its) -> its.remove(new Name(oldest)) != null && its.isEmpty() ? null : its);
    }
  }

  /** Returns what the job had. */
  List<JobRecord> remove(long job) {
    Map<Name, JobRecord> removed = byJob.isEmpty() ? null : byJob.remove(job);
    if (removed == null) {
      return List.of();
    }
    removed.values().forEach(this::uncount);
    return List.copyOf(removed.values());
  }

  private void uncount(JobRecord record) {
    if (record.kind() == JobRecord.Kind.ERROR && errors.remove(record)) {
      errorBytes -= bytes(record);
    }
  }

  private static long bytes(JobRecord record) {
    return OVERHEAD + 2L * record.fields().values().stream().mapToInt(String::length).sum();
  }
}

package dev.siding.internal.store;

import java.util.Map;

/**
 * Something that a job gathers, kept apart from its row so that the row stays small. It replaces
 * any of the same job, kind and name, and is removed with the job.
 */
public record JobRecord(long job, Kind kind, String name, Map<String, String> fields) {
  /** The names are part of the stored format. */
  public enum Kind {
    /** A failed attempt. A store that is short of room may drop the oldest. */
    ERROR,
    /** A step's cursor, or that the step is done. */
    STEP,
    /** How far the job has come. */
    STATUS
  }

  public String field(String key) {
    return fields.getOrDefault(key, "");
  }
}

package dev.siding.internal.jdbc;

/** What a read does about other transactions that want the same rows. */
enum LockMode {
  NONE,
  /** Locks the rows, and waits for those that another holds. */
  WAIT,
  /** Locks the rows, and passes over those that another holds. */
  SKIP_LOCKED
}

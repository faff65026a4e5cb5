package dev.siding.internal.store;

/** What a transaction's read of rows does about other transactions. */
public enum RowLock {
  /** Locks nothing, and reads rows that others have locked too. */
  NONE,
  /** Nobody else changes the rows until this transaction ends. Waits for those that are locked. */
  WAIT,
  /** As {@link #WAIT}, but passes over rows that another transaction has locked. */
  SKIP_LOCKED
}

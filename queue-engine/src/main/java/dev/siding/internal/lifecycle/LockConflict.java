package dev.siding.internal.lifecycle;

/**
 * Ends a transaction that needs a lock which another holds, and that must not wait for it because
 * it holds keys itself. It is run again, asking for all its keys at once and in order. It cannot
 * know them all at the start, since ending one job wakes another, which has keys of its own.
 */
public final class LockConflict extends RuntimeException {
  private static final long serialVersionUID = 1;

  LockConflict() {
    super(null, null, false, false);
  }
}

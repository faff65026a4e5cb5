package dev.siding.internal.engine;

/**
 * Ends a transaction that needs a lock which another holds, and that must not wait for it because
 * it holds keys itself. It is run again, asking for all its keys at once and in order.
 */
final class Contended extends RuntimeException {
  private static final long serialVersionUID = 1;

  Contended() {
    super(null, null, false, false);
  }
}

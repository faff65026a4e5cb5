package dev.siding.tests;

import dev.siding.Job;

/** A job that throws. */
record Failing(Throwable error) implements Job {
  Failing() {
    this(new IllegalStateException("out of stamps"));
  }

  @Override
  public void run() {
    Failing.<RuntimeException>raise(error);
  }

  /** Throws anything at all, as code in other JVM languages can. */
  @SuppressWarnings("unchecked")
  private static <T extends Throwable> void raise(Throwable error) throws T {
    throw (T) error;
  }
}

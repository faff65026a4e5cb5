package dev.siding;

/** A piece of work to do in the background. A record makes the best job. */
@FunctionalInterface
public interface Job {
  /** Does the work. A job that throws has failed. */
  void run() throws Exception;
}

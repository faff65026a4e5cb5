package dev.siding;

/** Is told of every job that fails or is not run, instead of the log. */
@FunctionalInterface
public interface ErrorHandler {
  /** Called once for each failure, maybe from several threads at once. */
  void handle(JobFailure failure);
}

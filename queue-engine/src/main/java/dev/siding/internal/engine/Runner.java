package dev.siding.internal.engine;

import dev.siding.Queue;
import dev.siding.RunInterceptor;
import dev.siding.internal.Failures;
import dev.siding.internal.Services;
import dev.siding.internal.Setup;
import java.util.List;

/** What all attempts on one queue share. */
public record Runner(
    Queue queue, Services services, List<RunInterceptor> interceptors, Failures failures) {
  public Runner(Queue queue, Setup setup) {
    this(queue, setup.services(), setup.runInterceptors(), new Failures(setup.errorHandler()));
  }
}

package dev.siding.test;

import dev.siding.Job;
import dev.siding.JobOptions;
import java.time.Duration;

/** The contract's one job. Any backend can store it, since all that it does is in its script. */
record Probe(String script) implements Job {
  @Override
  public void run() throws Exception {
    Script.find(script).perform();
  }

  @Override
  public JobOptions options() {
    return Script.find(script).options;
  }

  @Override
  public Duration backoff(int attempt) {
    return Script.find(script).backoff.apply(attempt);
  }

  @Override
  public boolean givesUpOn(Throwable error) {
    return error instanceof Script.Hopeless;
  }
}

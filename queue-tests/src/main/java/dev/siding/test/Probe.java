package dev.siding.test;

import dev.siding.Job;
import dev.siding.JobOptions;
import java.time.Duration;

/** What the contract pushes. Any backend can store it: it only names a {@link ScriptedJob}. */
record Probe(String id) implements Job {
  @Override
  public void run() throws Exception {
    ScriptedJob.find(id).perform();
  }

  @Override
  public JobOptions options() {
    return ScriptedJob.find(id).options;
  }

  @Override
  public Duration backoff(int attempt) {
    return ScriptedJob.find(id).backoff.apply(attempt);
  }

  @Override
  public boolean givesUpOn(Throwable error) {
    return error instanceof ScriptedJob.Hopeless;
  }
}

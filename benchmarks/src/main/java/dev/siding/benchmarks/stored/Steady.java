package dev.siding.benchmarks.stored;

/** Jobs a second from push to committed outcome, with pushers and workers going at once. */
public final class Steady extends Pushing {
  public Steady(String name, String url, String threads, String list) {
    super(name, url, threads, list);
    contender.work();
  }

  @Override
  long end(long jobs) {
    return Runs.awaitCommitted(contender, jobs);
  }
}

package dev.siding.benchmarks.stored;

import dev.siding.benchmarks.Trial;

/** Jobs a second from the release of a backlog until its last outcome is committed. */
public class Drain implements Trial {
  /** With fewer, the time would be mostly that of the last few jobs. */
  static final int FEWEST = Sizes.scaled(1_000);

  private final Contender contender;

  /** The size of the next round, which the last one's speed decides. */
  int jobs = FEWEST;

  public Drain(String name, String url) {
    contender = Contender.open(name, url);
    contender.work();
  }

  @Override
  public double round() {
    contender.pause();
    Sizes.inLists(jobs, contender::pushAll);
    contender.prepare();
    long start = System.nanoTime();
    contender.work();
    double perNano = (double) jobs / (Runs.awaitCommitted(contender, jobs) - start);
    jobs = (int) Math.max(FEWEST, perNano * Sizes.ROUND_NANOS);
    return perNano * 1e9;
  }

  @Override
  public void close() {
    contender.close();
  }
}

package dev.siding.benchmarks.stored;

/** One drain of far more jobs than the heap could hold. */
public final class Backlog extends Drain {
  public Backlog(String name, String url) {
    super(name, url);
    jobs = Sizes.scaled(5_000_000);
  }

  @Override
  public boolean once() {
    return true;
  }
}

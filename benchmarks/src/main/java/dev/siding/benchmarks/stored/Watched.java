package dev.siding.benchmarks.stored;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A drain while the dashboard's overview is loaded as often as an open browser does. */
public final class Watched extends Drain {
  private static final int EVERY_SECONDS = 4;

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Viewer viewer;
  private final Future<?> watching;

  public Watched(String name, String url) {
    super(name, url);
    viewer = new Viewer(url);
    viewer.load("");
    watching = timer.scheduleAtFixedRate(() -> viewer.load(""), 0, EVERY_SECONDS, TimeUnit.SECONDS);
  }

  /** The mean of drains that span a load of the page, which a median of short ones would skip. */
  @Override
  public double round() {
    long end = System.nanoTime() + Sizes.scaledNanos(EVERY_SECONDS * 1000);
    double drained = 0;
    double seconds = 0;
    do {
      int size = jobs;
      seconds += size / super.round();
      drained += size;
    } while (System.nanoTime() - end < 0);
    checkState(!watching.isDone(), "The dashboard failed to answer.");
    return drained / seconds;
  }

  @Override
  public void close() {
    timer.shutdown();
    Uninterruptibles.awaitTerminationUninterruptibly(timer);
    viewer.close();
    super.close();
  }
}

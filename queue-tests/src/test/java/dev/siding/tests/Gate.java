package dev.siding.tests;

import static dev.siding.tests.Waiting.until;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.Job;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** A job that holds its thread until the test lets it go. */
final class Gate implements Job {
  private final AtomicInteger arrivals = new AtomicInteger();
  private final CountDownLatch opened = new CountDownLatch(1);
  private volatile boolean interrupted;

  @Override
  public void run() throws InterruptedException {
    arrivals.incrementAndGet();
    try {
      opened.await();
    } catch (InterruptedException e) {
      interrupted = true;
      throw e;
    }
  }

  /** As {@link #run}, for submitted work. */
  <T> T passWith(T value) throws InterruptedException {
    run();
    return value;
  }

  void runIgnoringInterrupts() {
    arrivals.incrementAndGet();
    Uninterruptibles.awaitUninterruptibly(opened);
  }

  void awaitArrivals(int count) {
    until(() -> arrivals.get() >= count);
  }

  void open() {
    opened.countDown();
  }

  boolean wasInterrupted() {
    return interrupted;
  }
}

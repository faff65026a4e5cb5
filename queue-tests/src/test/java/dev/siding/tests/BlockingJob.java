package dev.siding.tests;

import static dev.siding.tests.Waiting.until;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.Job;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** A job that holds its thread until the test releases it. */
final class BlockingJob implements Job {
  private final AtomicInteger starts = new AtomicInteger();
  private final CountDownLatch released = new CountDownLatch(1);
  private volatile boolean interrupted;

  @Override
  public void run() throws InterruptedException {
    starts.incrementAndGet();
    try {
      released.await();
    } catch (InterruptedException e) {
      interrupted = true;
      throw e;
    }
  }

  /** As {@link #run}, for submitted work. */
  <T> T runAndReturn(T value) throws InterruptedException {
    run();
    return value;
  }

  void runIgnoringInterrupts() {
    starts.incrementAndGet();
    Uninterruptibles.awaitUninterruptibly(released);
  }

  void awaitStarts(int count) {
    until(() -> starts.get() >= count);
  }

  void release() {
    released.countDown();
  }

  boolean wasInterrupted() {
    return interrupted;
  }
}

package dev.siding.internal.submit;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A future that hears when a thread is about to block on it, or on a stage that depends on it. A
 * queue uses that to keep its workers from waiting for work that only they could run.
 */
abstract class WatchedFuture<T> extends CompletableFuture<T> {
  abstract void awaited();

  @Override
  public T get() throws InterruptedException, ExecutionException {
    awaited();
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    awaited();
    return super.get(timeout, unit);
  }

  @Override
  public T join() {
    awaited();
    return super.join();
  }

  @Override
  public <U> CompletableFuture<U> newIncompleteFuture() {
    return new Stage<>(this instanceof Stage<?> stage ? stage.origin : this);
  }

  private static final class Stage<T> extends WatchedFuture<T> {
    private final WatchedFuture<?> origin;

    Stage(WatchedFuture<?> origin) {
      this.origin = origin;
    }

    @Override
    void awaited() {
      origin.awaited();
    }
  }
}

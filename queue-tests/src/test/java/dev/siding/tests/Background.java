package dev.siding.tests;

import static dev.siding.tests.Waiting.errorOf;
import static dev.siding.tests.Waiting.result;
import static dev.siding.tests.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A call on another thread, for calls that block. */
record Background(Thread thread, CompletableFuture<Void> outcome) {
  static Background start(Runnable call) {
    CompletableFuture<Void> outcome = new CompletableFuture<>();
    Thread thread =
        new Thread(
            () -> {
              try {
                call.run();
                outcome.complete(null);
              } catch (Throwable error) {
                outcome.completeExceptionally(error);
              }
            });
    thread.setDaemon(true);
    thread.start();
    return new Background(thread, outcome);
  }

  /** Starts the call, and returns once it is waiting for something. */
  static Background blockedIn(Runnable call) {
    Background background = start(call);
    Set<Thread.State> waiting = EnumSet.of(Thread.State.WAITING, Thread.State.TIMED_WAITING);
    until(() -> background.outcome.isDone() || waiting.contains(background.thread.getState()));
    assertThat(background.outcome).isNotDone();
    return background;
  }

  void finish() {
    result(outcome);
  }

  Throwable error() {
    return errorOf(outcome);
  }
}

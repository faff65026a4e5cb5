package dev.siding.internal.execution;

import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.support.Log;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Several observers as one. What they throw harms no push and no worker. */
final class Observers implements Observer {
  final List<Observer> all = new CopyOnWriteArrayList<>();
  private volatile boolean warned;

  @Override
  public void pushed(String queue, String type, int jobs) {
    for (Observer observer : all) {
      try {
        observer.pushed(queue, type, jobs);
      } catch (Throwable error) {
        warnOnce(error);
      }
    }
  }

  @Override
  public void attempted(
      String queue, String type, Outcome outcome, long waitedNanos, long ranNanos) {
    for (Observer observer : all) {
      try {
        observer.attempted(queue, type, outcome, waitedNanos, ranNanos);
      } catch (Throwable error) {
        warnOnce(error);
      }
    }
  }

  private void warnOnce(Throwable error) {
    if (!warned) {
      warned = true;
      Log.warn("A job could not be counted, so the metrics miss some. Jobs run as usual.", error);
    }
  }
}

package dev.siding.internal.store;

import dev.siding.QueueException;
import dev.siding.internal.support.StandIn;

/** Stands in for a stored job that this process cannot turn back into one. */
public record Unreadable(String type, boolean classMissing, QueueException why) implements StandIn {
  @Override
  public void run() {
    throw why;
  }

  @Override
  public boolean givesUpOn(Throwable error) {
    return true;
  }

  @Override
  public String toString() {
    return "an unreadable " + type;
  }
}

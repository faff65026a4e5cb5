package dev.siding.internal.store;

import dev.siding.Job;
import dev.siding.QueueException;

/** Stands in for a stored job that this process cannot turn back into one. */
public record Unreadable(String type, boolean classMissing, QueueException why) implements Job {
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

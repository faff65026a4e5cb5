package dev.siding.internal.support;

import dev.siding.Job;

/** A job that is run in the place of what the user pushed, and so is not named by its own class. */
public interface StandIn extends Job {
  String type();
}

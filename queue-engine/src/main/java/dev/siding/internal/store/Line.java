package dev.siding.internal.store;

import dev.siding.JobState;

/** The rows of one named queue that are in one state, in the order of their {@link Place}. */
public record Line(JobState state, String queue) {}

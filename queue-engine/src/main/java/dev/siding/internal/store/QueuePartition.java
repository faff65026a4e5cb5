package dev.siding.internal.store;

import dev.siding.JobState;

/** The rows of one named queue that are in one state, in the order of their {@link Cursor}. */
public record QueuePartition(JobState state, String queue) {}

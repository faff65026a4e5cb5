package dev.siding.admin;

import java.time.Duration;

/**
 * A process that runs jobs.
 *
 * @param id what {@link dev.siding.JobInfo#worker} and {@link JobFilter#worker(String)} know it by
 * @param process its process id and host
 * @param threads how many workers it has
 * @param queues the named queues that it serves, in words
 * @param silentFor how long ago it last renewed its lease
 * @param lost whether its lease has run out
 */
public record WorkerInfo(
    String id, String process, int threads, String queues, Duration silentFor, boolean lost) {}

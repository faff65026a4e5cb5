package dev.siding.admin;

import dev.siding.Batch;
import java.time.Instant;

/**
 * A batch at one moment.
 *
 * @param id the batch's id
 * @param pushedAt when it was pushed
 * @param progress its members, counted
 */
public record BatchInfo(String id, Instant pushedAt, Batch.Progress progress) {}

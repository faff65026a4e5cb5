/**
 * What {@link dev.siding.QueueAdmin} takes and returns: filters, pages of jobs, and snapshots of
 * queues, workers, schedules, batches and keys.
 */
@NullMarked
package dev.siding.admin;

import org.jspecify.annotations.NullMarked;

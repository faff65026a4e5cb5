/**
 * What every stored backend runs. GroupCommitter writes pushes, Dispatcher claims jobs and writes
 * their outcomes, and WorkerProcess keeps the lease.
 */
@NullMarked
package dev.siding.internal.stored;

import org.jspecify.annotations.NullMarked;

/**
 * Runs one claimed job as an Attempt, decides in RetryPolicy what follows a failure, and writes the
 * outcome.
 */
@NullMarked
package dev.siding.internal.execution;

import org.jspecify.annotations.NullMarked;

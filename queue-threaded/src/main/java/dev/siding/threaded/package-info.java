/**
 * {@link dev.siding.threaded.ThreadedConsumer}, which runs the jobs of a blocking queue on threads.
 */
@NullMarked
package dev.siding.threaded;

import org.jspecify.annotations.NullMarked;

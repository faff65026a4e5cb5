/** Jobs and the queues that run them. Start with {@link dev.siding.Queues}. */
@NullMarked
package dev.siding;

import org.jspecify.annotations.NullMarked;

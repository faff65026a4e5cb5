/** Queues that run jobs on the caller's thread, for tests and scripts. */
@NullMarked
package dev.siding.inline;

import org.jspecify.annotations.NullMarked;

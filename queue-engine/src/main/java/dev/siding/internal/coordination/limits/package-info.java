/** Ordered, concurrency and rate keys. A job becomes ready only once it holds all of its own. */
@NullMarked
package dev.siding.internal.coordination.limits;

import org.jspecify.annotations.NullMarked;

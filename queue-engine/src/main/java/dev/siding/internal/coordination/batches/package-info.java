/** Batches: their counts, and the callbacks that follow them. */
@NullMarked
package dev.siding.internal.coordination.batches;

import org.jspecify.annotations.NullMarked;

/** Unique and coalescing pushes. */
@NullMarked
package dev.siding.internal.coordination.unique;

import org.jspecify.annotations.NullMarked;

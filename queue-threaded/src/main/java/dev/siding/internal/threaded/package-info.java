/**
 * The threaded backend. Plain jobs take the FastPath to the workers, and MemoryDispatcher has
 * workers claim all others from the memory store.
 */
@NullMarked
package dev.siding.internal.threaded;

import org.jspecify.annotations.NullMarked;

/** The store of the threaded, inline and test backends. Nothing in it scans the waiting jobs. */
@NullMarked
package dev.siding.internal.store.memory;

import org.jspecify.annotations.NullMarked;

/**
 * The store of the threaded, inline and test backends. Neither a push nor a claim scans the waiting
 * jobs.
 */
@NullMarked
package dev.siding.internal.store.memory;

import org.jspecify.annotations.NullMarked;

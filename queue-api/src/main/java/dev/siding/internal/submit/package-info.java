/**
 * Work that is submitted and not pushed: its future, and the threads for a backend that has none.
 */
@NullMarked
package dev.siding.internal.submit;

import org.jspecify.annotations.NullMarked;

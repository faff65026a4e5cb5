/** A queue's metrics and traces, through Micrometer. */
@NullMarked
package dev.siding.micrometer;

import org.jspecify.annotations.NullMarked;

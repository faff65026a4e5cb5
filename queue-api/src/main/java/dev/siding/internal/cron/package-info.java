/** Parses cron expressions, and finds the next time at which one fires in a time zone. */
@NullMarked
package dev.siding.internal.cron;

import org.jspecify.annotations.NullMarked;

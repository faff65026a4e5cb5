/**
 * The SQLite dialect. One transaction writes at a time, across all processes, and the time is the
 * host's.
 */
@NullMarked
package dev.siding.internal.jdbc.sqlite;

import org.jspecify.annotations.NullMarked;

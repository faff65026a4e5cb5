/**
 * The PostgreSQL dialect. Rows travel as arrays, one statement for a whole batch, and processes
 * wake each other with LISTEN and NOTIFY.
 */
@NullMarked
package dev.siding.internal.jdbc.postgres;

import org.jspecify.annotations.NullMarked;

/**
 * Connections to a SQL database, from Siding's own pool or the application's DataSource, and the
 * sessions that run statements on them.
 */
@NullMarked
package dev.siding.internal.jdbc.connection;

import org.jspecify.annotations.NullMarked;

/**
 * The store in standard SQL, written once over a {@link dev.siding.internal.jdbc.Dialect}. Each
 * database has a package of its own, which overrides what differs.
 */
@NullMarked
package dev.siding.internal.jdbc;

import org.jspecify.annotations.NullMarked;

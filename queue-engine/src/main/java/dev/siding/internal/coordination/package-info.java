/**
 * Follows up changes to jobs that depend on others. Each feature has a package below, and is built
 * from the store's keys and lists.
 */
@NullMarked
package dev.siding.internal.coordination;

import org.jspecify.annotations.NullMarked;

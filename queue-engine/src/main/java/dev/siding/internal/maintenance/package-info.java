/**
 * Background work that no job asks for: leases, taking back a lost worker's jobs, and pruning
 * history.
 */
@NullMarked
package dev.siding.internal.maintenance;

import org.jspecify.annotations.NullMarked;

/** Brings the jobs of an older store to the present format. */
@NullMarked
package dev.siding.internal.migration;

import org.jspecify.annotations.NullMarked;

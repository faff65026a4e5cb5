/** What {@link dev.siding.QueueAdmin} takes and returns. */
@NullMarked
package dev.siding.admin;

import org.jspecify.annotations.NullMarked;

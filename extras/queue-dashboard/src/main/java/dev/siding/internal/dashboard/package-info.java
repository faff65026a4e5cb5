/**
 * The dashboard's servlet, its access rules, and the values that its templates show. It reads and
 * changes a queue only through {@link dev.siding.QueueAdmin}.
 */
@NullMarked
package dev.siding.internal.dashboard;

import org.jspecify.annotations.NullMarked;

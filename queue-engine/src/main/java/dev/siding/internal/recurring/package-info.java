/** Schedules: each tick pushes one job, whichever process gets there first. */
@NullMarked
package dev.siding.internal.recurring;

import org.jspecify.annotations.NullMarked;

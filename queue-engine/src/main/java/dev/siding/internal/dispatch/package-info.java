/**
 * Chooses what runs next: ReadyQueues picks the named queue, JobClaimer claims from it, and
 * DueJobPromoter makes scheduled jobs ready.
 */
@NullMarked
package dev.siding.internal.dispatch;

import org.jspecify.annotations.NullMarked;

/**
 * Transactions and what they write. Each is a UnitOfWork from the JobRepository, and JobTransitions
 * says what state follows an outcome.
 */
@NullMarked
package dev.siding.internal.lifecycle;

import org.jspecify.annotations.NullMarked;

/**
 * The parts of a ThreadedConsumer, and what every backend that has one shares: capacity, submitted
 * work and background loops.
 */
@NullMarked
package dev.siding.internal.worker;

import org.jspecify.annotations.NullMarked;

/**
 * What {@code bin/bench} runs: it picks suites and rows, measures each in a new JVM, and prints a
 * table.
 */
@NullMarked
package dev.siding.benchmarks;

import org.jspecify.annotations.NullMarked;

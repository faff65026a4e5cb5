/**
 * A long run under a steady load, which checks that no job is lost and that nothing keeps growing.
 */
@NullMarked
package dev.siding.benchmarks.soak;

import org.jspecify.annotations.NullMarked;

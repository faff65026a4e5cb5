/** Benchmarks of the backends that keep jobs in memory, beside the JDK's executors and Quartz. */
@NullMarked
package dev.siding.benchmarks.memory;

import org.jspecify.annotations.NullMarked;

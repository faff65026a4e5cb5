/** Benchmarks of jobs that take time, with a relay's delay between application and store. */
@NullMarked
package dev.siding.benchmarks.network;

import org.jspecify.annotations.NullMarked;

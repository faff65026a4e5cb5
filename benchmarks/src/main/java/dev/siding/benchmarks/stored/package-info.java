/** Benchmarks of the SQL and Redis stores, beside other job queues on the same servers. */
@NullMarked
package dev.siding.benchmarks.stored;

import org.jspecify.annotations.NullMarked;

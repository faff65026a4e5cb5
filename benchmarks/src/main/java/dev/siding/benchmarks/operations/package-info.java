/** The cost of each public operation, at two sizes of store, in plain Java and under Spring. */
@NullMarked
package dev.siding.benchmarks.operations;

import org.jspecify.annotations.NullMarked;

/**
 * The test kit: {@link dev.siding.test.SidingTest} and {@link dev.siding.test.TestKit} for an
 * application's tests, and {@link dev.siding.test.QueueContract} for a backend's.
 */
@NullMarked
package dev.siding.test;

import org.jspecify.annotations.NullMarked;

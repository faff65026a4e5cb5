/**
 * Applications to measure, on each backend: one wired by hand, and one by the Spring Boot starter.
 */
@NullMarked
package dev.siding.benchmarks.application;

import org.jspecify.annotations.NullMarked;

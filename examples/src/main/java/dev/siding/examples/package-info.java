/**
 * The programs that {@code bin/demo} runs. Each class whose name ends in Demo has a main method.
 */
@NullMarked
package dev.siding.examples;

import org.jspecify.annotations.NullMarked;

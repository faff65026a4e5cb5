/**
 * Wires the engine's parts together, for a queue or for a tool. No package below knows this one.
 */
@NullMarked
package dev.siding.internal.engine;

import org.jspecify.annotations.NullMarked;

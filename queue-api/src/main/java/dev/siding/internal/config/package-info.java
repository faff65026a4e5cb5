/**
 * The settings: which there are, where they are read from, and how each value is parsed and
 * checked.
 */
@NullMarked
package dev.siding.internal.config;

import org.jspecify.annotations.NullMarked;

/**
 * Turns settings into a running queue: finds the backend's provider, wraps a user's own backend,
 * and holds what every queue needs to start and close.
 */
@NullMarked
package dev.siding.internal.bootstrap;

import org.jspecify.annotations.NullMarked;

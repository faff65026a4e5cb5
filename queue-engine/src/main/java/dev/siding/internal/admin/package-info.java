/**
 * What people ask of a queue and do to it: handles, searches, counts, explanations, and cancel,
 * retry and delete.
 */
@NullMarked
package dev.siding.internal.admin;

import org.jspecify.annotations.NullMarked;

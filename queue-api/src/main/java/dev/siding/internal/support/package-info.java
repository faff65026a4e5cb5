/**
 * Small tools that the public types and every module share: the clock, the timer, the log, argument
 * checks, and text for messages with secrets masked.
 */
@NullMarked
package dev.siding.internal.support;

import org.jspecify.annotations.NullMarked;

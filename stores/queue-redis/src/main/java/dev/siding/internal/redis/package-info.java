/**
 * The Redis store. {@code RedisTransaction} reads and buffers its writes, and {@code Commit} sends
 * them to {@code store.lua}, which applies them unless what was read has changed.
 */
@NullMarked
package dev.siding.internal.redis;

import org.jspecify.annotations.NullMarked;

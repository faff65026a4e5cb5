/**
 * JSON for the shared stores. {@code JsonCodec} writes a job, and refuses one that would not come
 * back the same. {@code RowText} writes the options and notes of its row.
 */
@NullMarked
package dev.siding.internal.json;

import org.jspecify.annotations.NullMarked;

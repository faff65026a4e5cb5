/** The path of a push, from Enqueuer to the transaction in which JobInserter makes its rows. */
@NullMarked
package dev.siding.internal.enqueue;

import org.jspecify.annotations.NullMarked;

/** What a store must do, in Store, Transaction and StoreReader, and the values that it keeps. */
@NullMarked
package dev.siding.internal.store;

import org.jspecify.annotations.NullMarked;

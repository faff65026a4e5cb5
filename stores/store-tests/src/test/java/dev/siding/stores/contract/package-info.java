/**
 * What a store must do, tested with no engine. Start with {@code StoreContract}. To test a new
 * database, add it to {@code StoreType}.
 */
package dev.siding.stores.contract;

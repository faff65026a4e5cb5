package dev.siding.stores;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A test that is given each of the {@link Stores} that speak SQL. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(names = {"SQLITE", "POSTGRES"})
@interface OnSqlStores {}

package dev.siding.internal.store;

/** A small named record. What its fields mean is up to the rule that owns the name. */
public record Key(String name, long counter, long time, String text) {}

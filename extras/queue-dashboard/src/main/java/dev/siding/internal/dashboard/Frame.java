package dev.siding.internal.dashboard;

/**
 * What every page has.
 *
 * @param page the name of its template
 * @param notice what the last change did, or nothing
 */
public record Frame(String page, boolean readOnly, String notice) {}

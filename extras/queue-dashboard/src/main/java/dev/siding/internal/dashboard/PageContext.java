package dev.siding.internal.dashboard;

import java.util.Map;

/**
 * What every page has.
 *
 * @param page the name of its template
 * @param notice what the last change did, or nothing
 * @param formFields hidden fields that the application wants back with each change
 */
public record PageContext(String page, boolean readOnly, String notice, Map<?, ?> formFields) {}

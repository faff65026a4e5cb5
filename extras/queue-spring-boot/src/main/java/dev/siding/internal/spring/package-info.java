/**
 * The Spring Boot starter: auto-configuration, settings from Spring's environment, and pushes that
 * follow Spring's transactions. The queue sees the application through {@code SpringHost}.
 */
@NullMarked
package dev.siding.internal.spring;

import org.jspecify.annotations.NullMarked;

/**
 * What a backend or a framework plugs in by: {@link dev.siding.spi.BackendProvider} and {@link
 * dev.siding.spi.HostIntegration}. Applications need neither.
 */
@NullMarked
package dev.siding.spi;

import org.jspecify.annotations.NullMarked;

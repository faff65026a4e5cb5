/**
 * The {@code siding} command. {@link dev.siding.internal.cli.Siding} lists the subcommands, and all
 * their output goes through {@code Terminal}.
 */
@NullMarked
package dev.siding.internal.cli;

import org.jspecify.annotations.NullMarked;

/**
 * A small Spring Boot application, which stores a new user and pushes the welcome mail in one
 * transaction.
 */
@NullMarked
package dev.siding.signup;

import org.jspecify.annotations.NullMarked;

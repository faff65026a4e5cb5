/** What a Spring Boot application may use of the starter. */
@NullMarked
package dev.siding.spring;

import org.jspecify.annotations.NullMarked;

/** Jobs that run after others have succeeded. */
@NullMarked
package dev.siding.internal.coordination.dependencies;

import org.jspecify.annotations.NullMarked;

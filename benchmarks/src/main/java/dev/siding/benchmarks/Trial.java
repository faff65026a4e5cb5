package dev.siding.benchmarks;

import java.util.List;

/**
 * A measurement that JMH does not fit. It is made once in its own JVM, by a public constructor that
 * takes the contender's name and the row's arguments.
 */
public interface Trial extends AutoCloseable {
  /** Runs one round, and returns its figure. */
  double round() throws Exception;

  /** Further figures of the last round, for {@link Rounds#forkedAll}. */
  default List<Double> otherFigures() {
    return List.of();
  }

  /** Whether one round is long enough to be the figure, with no warm-up. */
  default boolean once() {
    return false;
  }

  @Override
  default void close() {}
}

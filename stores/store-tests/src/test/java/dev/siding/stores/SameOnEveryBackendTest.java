package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Makes the same random calls on a TestQueue and on a backend with real workers, which must come to
 * the same rest after each. {@code -Dseeds=20} tries more, and {@code -Dseed=7} begins with that
 * one.
 */
class SameOnEveryBackendTest extends StoreFixture {
  private static final int SEEDS = Integer.getInteger("seeds", 2);
  private static final int CALLS = 120;

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "TEST")
  @Execution(ExecutionMode.CONCURRENT)
  void randomCallsShowWhatTheyShowOnATestQueue(Backend backend) throws SQLException {
    // Each backend has its own seeds, so that the rules that all share meet more of them.
    int first =
        Integer.getInteger("seed", (List.of(Backend.values()).indexOf(backend) - 1) * SEEDS);
    for (int seed = first; seed < first + SEEDS; seed++) {
      List<String> calls = new ArrayList<>();
      try (ObservedQueue expected = new ObservedQueue(Backend.TEST, directory);
          ObservedQueue actual = new ObservedQueue(backend, directory)) {
        compare(expected, actual, seed, calls);
      } catch (AssertionError | RuntimeException failure) {
        throw new AssertionError(
            "Seed %d, after:%n%s%n%s".formatted(seed, String.join("\n", calls), failure), failure);
      }
    }
  }

  private static void compare(
      ObservedQueue expected, ObservedQueue actual, int seed, List<String> calls)
      throws SQLException {
    RandomCalls onExpected = new RandomCalls(expected, seed);
    RandomCalls onActual = new RandomCalls(actual, seed);
    for (int call = 0; call < CALLS; call++) {
      calls.add(onExpected.next());
      expected.drain();
      onExpected.check();

      assertThat(onActual.next()).isEqualTo(calls.get(call));
      actual.catchUpWith(expected);
      onActual.check();
    }

    calls.add("delete and prune everything");
    onExpected.deleteUnfinished();
    onActual.deleteUnfinished();
    expected.prune();
    actual.prune();
    expected.drain();
    actual.catchUpWith(expected);
    assertThat(expected.jobs).isEmpty();
    assertThat(onActual.handleStates()).isEqualTo(onExpected.handleStates());
    assertThat(expected.leftovers()).as("left on the TestQueue").isEmpty();
    assertThat(actual.leftovers()).as("left").isEmpty();
  }
}

package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SameOnEveryStoreTest {
  private static final int SEEDS = Integer.getInteger("seeds", 3);
  private static final int STEPS = 500;

  @ParameterizedTest
  @EnumSource
  void randomOperationsShowWhatTheyShowInMemory(Stores store, @TempDir Path directory) {
    for (int seed = 0; seed < SEEDS; seed++) {
      try (SteppedStore memory = SteppedStore.inMemory();
          SteppedStore stored = SteppedStore.on(store, store.newUrl(directory))) {
        List<String> expected = new RandomOperations(memory, seed).play(STEPS);
        List<String> actual = new RandomOperations(stored, seed).play(STEPS);

        // Line by line, since only the first difference says anything.
        for (int line = 0; line < Math.min(expected.size(), actual.size()); line++) {
          assertThat(actual.get(line)).as("seed %d", seed).isEqualTo(expected.get(line));
        }
        assertThat(actual).hasSameSizeAs(expected);
        assertThat(expected.toString())
            .contains("SCHEDULED", "READY", "RUNNING", "SUCCEEDED", "DEAD", "CANCELLED");
      }
    }
  }
}

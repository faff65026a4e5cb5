package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SameOnEveryStoreTest {
  private static final int SEEDS = Integer.getInteger("seeds", 3);
  private static final int STEPS = 500;

  @ParameterizedTest
  @EnumSource
  void randomOperationsShowWhatTheyShowInMemory(Stores store, @TempDir Path directory)
      throws SQLException {
    for (int seed = 0; seed < SEEDS; seed++) {
      Database database = new Database(store.newUrl(directory));
      try (SteppedStore memory = SteppedStore.inMemory();
          SteppedStore stored = SteppedStore.on(store, database.url())) {
        boolean keyed = seed > 0;
        RandomOperations inMemory = new RandomOperations(memory, seed, keyed);
        RandomOperations onStore = new RandomOperations(stored, seed, keyed);
        List<String> expected = inMemory.play(STEPS);
        List<String> actual = onStore.play(STEPS);

        // Line by line, since only the first difference says anything.
        for (int line = 0; line < Math.min(expected.size(), actual.size()); line++) {
          assertThat(actual.get(line)).as("seed %d", seed).isEqualTo(expected.get(line));
        }
        assertThat(actual).hasSameSizeAs(expected);
        assertThat(expected.toString())
            .contains("SCHEDULED", "READY", "RUNNING", "SUCCEEDED", "DEAD", "CANCELLED");

        inMemory.drain();
        onStore.drain();
        assertThat(stored.ran).as("seed %d", seed).isEqualTo(memory.ran);
        assertThat(KeyAudit.orphans(database)).as("seed %d", seed).isEmpty();
      }
    }
  }
}

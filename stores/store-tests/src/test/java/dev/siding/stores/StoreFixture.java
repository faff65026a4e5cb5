package dev.siding.stores;

import java.nio.file.Path;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.io.TempDir;

/** What tests of one new store at a time share. */
abstract class StoreFixture {
  static final Duration MAX_WAIT = Duration.ofSeconds(60);

  @TempDir Path directory;

  Database empty(Stores store) {
    return new Database(store.newUrl(directory));
  }

  static ConditionFactory patiently() {
    return Awaitility.await().pollInterval(Duration.ofMillis(20)).atMost(MAX_WAIT);
  }
}

package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.JobOptions;
import dev.siding.internal.lifecycle.Outcome;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class HandBackTest {
  /** On PostgreSQL a claim can take a job that was pushed after its transaction read the time. */
  @Test
  void aJobThatIsHandedBackBeforeItsPushTimeIsReadyAndStillFirst() {
    try (SteppedStore stepped = SteppedStore.inMemory()) {
      stepped.push(Parcel.many(2), JobOptions.defaults());
      assertThat(stepped.runAndClaim(0, "default", 1)).containsExactly(1L);

      stepped.advance(Duration.ofMillis(-1));
      stepped.abandon(Outcome.HANDED_BACK);

      assertThat(stepped.runAndClaim(0, "default", 1)).containsExactly(1L);
    }
  }
}

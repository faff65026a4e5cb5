package dev.siding.stores;

import static dev.siding.JobState.BLOCKED;
import static dev.siding.JobState.SCHEDULED;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.stores.Running.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.stores.JobControl.Quick;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RatePermitsTest extends StoreFixture {
  private static final JobOptions HOURLY = PLAIN.rate("api", 1, Duration.ofHours(1));

  @ParameterizedTest
  @EnumSource
  void aClaimThatIsHandedBackUnstartedSpendsNoPermit(Stores store) {
    try (SteppedStore stepped = SteppedStore.on(store, store.newUrl(directory))) {
      stepped.push(Parcel.many(2), HOURLY);
      assertThat(stepped.runAndClaim(0, "default", 5)).containsExactly(1L);
      stepped.advance(Duration.ofMillis(100));
      stepped.abandon(Outcome.HANDED_BACK);

      assertThat(stepped.runAndClaim(0, "default", 5)).containsExactly(1L);
      assertThat(stepped.runAndClaim(1, "default", 5)).as("once it has run").isEmpty();
    }
  }

  @OnEachBackend
  void retryingTheFirstWaiterKeepsItFirst(Backend backend) {
    try (Running app = new Running(backend, directory, "siding.workers=1")) {
      app.until(SUCCEEDED, app.queue.push(new Quick("first"), HOURLY));
      JobHandle second = app.queue.push(new Quick("second"), HOURLY);
      JobHandle third = app.queue.push(new Quick("third"), HOURLY);
      app.until(SCHEDULED, second);

      app.admin.retry(second.id());

      assertThat(second.state()).isEqualTo(SCHEDULED);
      assertThat(third.state()).isEqualTo(BLOCKED);
    }
  }
}

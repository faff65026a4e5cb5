package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.JobOptions;
import dev.siding.fixtures.Relay;
import java.io.IOException;
import java.time.Duration;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Counts what a store across a network costs. The counts do not depend on the machine's speed. */
@ParameterizedClass
@EnumSource(names = {"POSTGRES", "REDIS"})
class RoundTripCountTest extends StoreFixture {
  private static final JobOptions PLAIN = JobOptions.defaults();

  @Parameter Stores store;
  private Relay relay;
  private SteppedStore stepped;

  /** With no threads, so that nothing else is sent meanwhile. */
  @BeforeEach
  void open() throws IOException {
    String url = store.newUrl(directory);
    relay = Relay.to(url, Duration.ZERO);
    stepped = SteppedStore.withServersClock(store, relay.route(url));
  }

  @AfterEach
  void close() throws IOException {
    stepped.close();
    relay.close();
  }

  /** The fewest of several runs, since a pool checks a connection that has been idle. */
  private long trips(IntConsumer measured) {
    long fewest = Long.MAX_VALUE;
    for (int run = 0; run < 8; run++) {

      long start = relay.roundTrips();
      measured.accept(run);
      fewest = Math.min(fewest, relay.roundTrips() - start);
    }
    return fewest;
  }

  private long tripsToPush(IntFunction<JobOptions> options) {
    return trips(run -> stepped.push(Parcel.many(1), options.apply(run)));
  }

  @Test
  void aPushTakesOneAndAPushWithAKeyTwo() {
    assertThat(tripsToPush(run -> PLAIN)).as("plain").isEqualTo(1);
    assertThat(tripsToPush(run -> PLAIN.unique("u" + run))).as("unique").isEqualTo(2);
    assertThat(tripsToPush(run -> PLAIN.ordered("o"))).as("ordered").isEqualTo(2);
    assertThat(tripsToPush(run -> PLAIN.concurrency("c" + run, 1)))
        .as("with a free slot")
        .isEqualTo(2);
    assertThat(tripsToPush(run -> PLAIN.rate("r", 1, Duration.ofHours(1))))
        .as("rated")
        .isEqualTo(2);
  }

  @Test
  void aClaimTakesOne() {
    stepped.push(Parcel.many(8), PLAIN);

    assertThat(trips(run -> assertThat(stepped.runAndClaim(0, "default", 1)).hasSize(1)))
        .isEqualTo(1);
  }

  @Test
  void plainOutcomesAndTheNextClaimTakeAtMostThree() {
    assertThat(tripsToCompleteAndClaim(PLAIN, 5)).isEqualTo(store == Stores.REDIS ? 2 : 3);
  }

  @Test
  void endingAnOrderedJobAndClaimingTheNextTakesTwo() {
    assertThat(tripsToCompleteAndClaim(PLAIN.ordered("o"), 1)).isEqualTo(2);
  }

  @Test
  void freeingSlotsAndClaimingTheirWaitersTakesTwo() {
    assertThat(tripsToCompleteAndClaim(PLAIN.concurrency("c", 5), 5)).isEqualTo(2);
  }

  private long tripsToCompleteAndClaim(JobOptions options, int atOnce) {
    stepped.push(Parcel.many(100), options);
    stepped.runAndClaim(0, "default", atOnce);
    return trips(run -> assertThat(stepped.runAndClaim(atOnce, "default", atOnce)).hasSize(atOnce));
  }
}

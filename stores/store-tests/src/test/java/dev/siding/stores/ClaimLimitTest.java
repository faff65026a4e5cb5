package dev.siding.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.JobOptions;
import dev.siding.JobState;
import java.net.URLEncoder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClaimLimitTest extends StoreFixture {
  /** Believing that the table has one row, the planner likes to run a subquery once for each. */
  @ParameterizedTest
  @CsvSource({
    "SQLITE,",
    "POSTGRES,",
    "POSTGRES, -c enable_material=off -c enable_hashagg=off -c enable_hashjoin=off -c"
        + " enable_mergejoin=off",
    "POSTGRES, -c enable_indexscan=off -c enable_tidscan=off -c enable_nestloop=off"
  })
  void aClaimTakesNoMoreThanItAskedForWhateverThePlan(Stores store, String planner)
      throws Exception {
    Database database = empty(store);
    String options = planner == null ? "" : "&options=" + URLEncoder.encode(planner, UTF_8);
    try (SteppedStore stepped = SteppedStore.on(store, database.url() + options)) {
      stepped.push(Parcel.many(1), JobOptions.defaults());
      database.run("ANALYZE siding_jobs");
      stepped.push(Parcel.many(200), JobOptions.defaults());

      // Enough claims for the driver to prepare the statement, and the server to keep a plan.
      for (int wanted = 1; wanted <= 12; wanted++) {
        assertThat(stepped.runAndClaim(0, "default", wanted)).hasSize(wanted);
        assertThat(stepped.admin.count(JobState.RUNNING)).isEqualTo(stepped.held.size());
      }
    }
  }
}

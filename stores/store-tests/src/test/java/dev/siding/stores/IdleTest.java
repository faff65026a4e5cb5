package dev.siding.stores;

import static dev.siding.JobState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.siding.Queue;
import dev.siding.fixtures.Postgres;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class IdleTest extends StoreFixture {
  private static final Pattern STATEMENT = Pattern.compile("([\\d.]+) LOG: +(statement|execute).*");

  @Test
  void anIdleProcessSendsAtMostThreeStatementsASecond() {
    try (Postgres postgres = Postgres.launch("log_statement = all", "log_line_prefix = '%n '");
        Queue queue = new Database(postgres.newDatabase()).open()) {
      assertThat(new Parcel("last").pushTo(queue).await(MAX_WAIT)).isEqualTo(SUCCEEDED);
      // The first seconds still belong to the job, whose count is written for the charts.
      double from = Iterables.getLast(statementTimes(postgres)) + 3;
      // One whole round of everything that recurs.
      double until = from + 10;

      patiently().until(() -> Iterables.getLast(statementTimes(postgres)) > until);

      assertThat(statementTimes(postgres))
          .filteredOn(time -> time > from && time <= until)
          .hasSizeBetween(1, 30);
    }
  }

  private static List<Double> statementTimes(Postgres postgres) {
    return postgres.log().stream()
        .map(STATEMENT::matcher)
        .filter(Matcher::matches)
        .map(line -> Double.valueOf(line.group(1)))
        .toList();
  }
}

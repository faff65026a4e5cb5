package dev.siding.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.inline.TestQueue;
import dev.siding.micrometer.Jobs.Broken;
import dev.siding.micrometer.Jobs.Endless;
import dev.siding.micrometer.Jobs.Fine;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.SQLiteDataSource;

class GaugesTest extends Scraped {
  private static final JobOptions PLAIN = JobOptions.defaults();
  private static final String DEPTH = "siding_depth";
  private static final String OLDEST = "siding_oldest_ready_seconds";
  private static final String READY = "state=\"ready\"";

  @ParameterizedTest
  @ValueSource(strings = {"threaded", "sqlite"})
  void aBacklogIsCountedInFullAndItsFrontByType(String backend) throws InterruptedException {
    Queue queue = open(backend, 1);
    awaitSum(0, DEPTH);
    queue.push(new Endless());
    started.acquire();

    queue.pushAll(Collections.nCopies(3, new Broken()));
    queue.pushAll(Collections.nCopies(5000, new Fine()));
    queue.push(new Fine(), PLAIN.queue("later").delay(Duration.ofDays(1)));

    awaitSum(1, DEPTH, "scheduled", "queue=\"later\"");
    awaitSum(5003, DEPTH, READY);
    awaitSum(3, DEPTH, READY, type(Broken.class));
    awaitSum(4503, DEPTH, READY, "type=\"other\"");
    awaitSum(1, DEPTH, "running", type(Endless.class));
    awaitSum(0, "siding_depth_capped");
  }

  @Test
  void theOldestJobIsFoundBehindUrgentOnesAndGaugesFallToZero() {
    TestQueue queue = measured(new TestQueue());
    queue.admin().pause("default");
    queue.push(new Fine(), PLAIN.priority(9));
    queue.advance(Duration.ofSeconds(50));
    queue.pushAll(Collections.nCopies(600, new Fine()));
    queue.advance(Duration.ofSeconds(10));

    awaitSum(10, OLDEST, type(Fine.class));
    awaitSum(60, OLDEST, "type=\"other\"");

    queue.admin().resume("default");
    queue.drain();

    awaitSum(0, DEPTH);
    awaitSum(0, OLDEST);
  }

  @Test
  void aCountThatStopsShortSaysSo() {
    TestQueue queue = measured(new TestQueue());

    for (int i = 0; i < 1001; i++) {
      queue.push(new Fine(), PLAIN.queue("tenant-" + i));
    }

    awaitSum(1, "siding_depth_capped");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStoreThatHangsOrFailsShowsNoNumberUntilItIsBack(boolean hangs) {
    Flaky database = new Flaky();
    database.setUrl(Jobs.url(directory));
    measured(Jobs.queue("workers", "0").dataSource(database).build()).push(new Fine());
    awaitSum(1, DEPTH);

    CompletableFuture<Boolean> outage = new CompletableFuture<>();
    database.answers = hangs ? outage : CompletableFuture.completedFuture(false);
    try {
      soon(() -> assertThat(series(DEPTH)).isNotEmpty().containsOnly(Double.NaN));
    } finally {
      outage.complete(true);
      database.answers = outage;
    }

    awaitSum(1, DEPTH);
  }

  private static final class Flaky extends SQLiteDataSource {
    volatile CompletableFuture<Boolean> answers = CompletableFuture.completedFuture(true);

    @Override
    public Connection getConnection() throws SQLException {
      if (!answers.join()) {
        throw new SQLException("The database is away.");
      }
      return super.getConnection();
    }
  }
}

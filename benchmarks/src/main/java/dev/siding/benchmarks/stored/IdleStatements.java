package dev.siding.benchmarks.stored;

import static com.google.common.base.Preconditions.checkState;

import dev.siding.benchmarks.Trial;
import java.util.concurrent.atomic.LongAdder;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Statements a second that a worker with nothing to do sends to PostgreSQL. */
public record IdleStatements(String name, String url) implements Trial {
  /** The driver traces each message that it sends, BEGIN and COMMIT included. */
  private static final Logger WIRE = Logger.getLogger("org.postgresql.core.v3.QueryExecutorImpl");

  @Override
  public double round() throws InterruptedException {
    LongAdder sent = new LongAdder();
    WIRE.setLevel(Level.FINEST);
    WIRE.setFilter(
        entry -> {
          if (entry.getMessage().matches(" FE=> (Execute|SimpleQuery).*")) {
            sent.increment();
          }
          return false;
        });
    try (Contender contender = Contender.open(name, url)) {
      contender.work();
      Thread.sleep(1_000);
      checkState(sent.sumThenReset() > 0, "The driver's trace shows no statements.");
      int millis = Sizes.scaled(5_000);
      Thread.sleep(millis);
      return sent.sum() * 1e3 / millis;
    }
  }

  @Override
  public boolean once() {
    return true;
  }
}

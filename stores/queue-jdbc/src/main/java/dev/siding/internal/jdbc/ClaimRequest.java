package dev.siding.internal.jdbc;

import dev.siding.internal.jdbc.connection.SqlCallable;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Transaction;
import java.util.List;

/**
 * A claim of up to {@code limit} of one queue's ready jobs.
 *
 * @param now the transaction's time, which may take a round trip to learn
 * @param testTime that time if a test's clock gives it, or else 0
 */
public record ClaimRequest(
    String queue, int limit, long worker, SqlCallable<Long> now, long testTime) {
  /** A claim stops once it has this much JSON, however many jobs were asked for. */
  public static final long MOST_BYTES = 8 << 20;

  /** Whether a claim that took these rows stopped for lack of ready jobs. */
  public boolean isExhausted(List<JobRow> claimed) {
    // A character is at most three bytes.
    return claimed.size() < limit
        && claimed.stream().mapToLong(row -> JobQueries.payload(row).length()).sum() * 3
            < MOST_BYTES;
  }

  public String pauseKey() {
    return Transaction.PAUSE_PREFIX + queue;
  }
}

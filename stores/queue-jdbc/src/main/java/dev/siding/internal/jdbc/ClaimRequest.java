package dev.siding.internal.jdbc;

import dev.siding.internal.store.JobRow;
import java.util.List;

/** A claim of up to {@code limit} of one queue's ready jobs. */
public record ClaimRequest(String queue, int limit, long worker, long now) {
  /** A claim stops once it has this much JSON, however many jobs were asked for. */
  public static final long MOST_BYTES = 8 << 20;

  /** Whether a claim that took these rows stopped for lack of ready jobs. */
  public boolean isExhausted(List<JobRow> claimed) {
    // A character is at most three bytes.
    return claimed.size() < limit
        && claimed.stream().mapToLong(row -> JobQueries.payload(row).length()).sum() * 3
            < MOST_BYTES;
  }
}

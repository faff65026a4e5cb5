package dev.siding.internal.redis;

import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Transaction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A transaction's claims. If they and the commit before them are small, all go in one call. */
final class Claims {
  private static final int MOST_BYTES = 4 << 20;

  /** The script holds up the server for about a millisecond with so many writes and claims. */
  private static final int MOST_TOGETHER = 500;

  final List<JobRow> rows = new ArrayList<>();
  final Set<String> exhausted = new HashSet<>();

  /** The transaction's time, or 0 if it has not asked. */
  private final long now;

  private final Server server;
  private final String token;
  private final long worker;
  private final long testTime;

  Claims(Server server, String token, long worker, long now, long testTime) {
    this.server = server;
    this.token = token;
    this.worker = worker;
    this.now = now;
    this.testTime = testTime;
  }

  void make(Commit before, Map<String, Integer> shares) {
    int jobs = shares.values().stream().mapToInt(Integer::intValue).sum();
    if (before.fitsOneCall() && before.size() + jobs <= MOST_TOGETHER) {
      call(before, shares);
    } else {
      before.run();
      shares.forEach(
          (queue, share) ->
              call(
                  new Commit(server, token),
                  Map.of(queue, Math.min(share, RedisReader.PAGE_SIZE))));
    }
  }

  private void call(Commit before, Map<String, Integer> shares) {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                Integer.toString(MOST_BYTES),
                Layout.id(worker),
                Long.toString(now),
                Long.toString(testTime),
                Transaction.PAUSE_PREFIX));
    shares.forEach((queue, share) -> Collections.addAll(arguments, queue, share.toString()));
    Reply reply = before.runWith("claim", arguments);

    int index = 0;
    for (String queue : shares.keySet()) {
      Reply claimed = reply.get(index++);
      rows.addAll(Layout.rows(claimed));
      if (claimed.get(3).number() == 0) {
        exhausted.add(queue);
      }
    }
  }
}

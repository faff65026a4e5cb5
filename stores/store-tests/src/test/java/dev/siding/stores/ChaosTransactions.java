package dev.siding.stores;

import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.stores.ChaosProbe.Nothing;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A caller's transaction that stays open, holding what other pushes and the workers want. */
final class ChaosTransactions {
  private static final String QUEUE = "held";
  private static final int RIVALS = 10;
  private static final int MOST_PUSHES = 20;

  private static final JobOptions OPTIONS = JobOptions.defaults().queue(QUEUE);
  private static final JobOptions UNIQUE = OPTIONS.unique("held");
  private static final JobOptions COALESCED = OPTIONS.coalesce("held").concurrency("held", 5);
  private static final JobOptions DUE = OPTIONS.coalesce("due").delay(Duration.ofMillis(500));

  private final Queue queue;
  private final String url;

  ChaosTransactions(Queue queue, String url) {
    this.queue = queue;
    this.url = url;
  }

  /** It holds a unique key that many push, a job that falls due, and one whose limit is lowered. */
  void holdRowsDuring(Runnable check) throws SQLException, InterruptedException {
    queue.admin().pause(QUEUE);
    queue.push(new Nothing(), OPTIONS.concurrency("held", 5));
    queue.push(new Nothing(), COALESCED);
    queue.push(new Nothing(), DUE);
    List<Thread> rivals = Stream.generate(() -> new Thread(this::rival)).limit(RIVALS).toList();
    try (Connection held = begin()) {
      Stream.of(DUE, COALESCED, UNIQUE)
          .forEach(each -> queue.within(held).push(new Nothing(), each));
      try (Connection other = begin()) {
        queue.within(other).push(new Nothing(), OPTIONS.concurrency("held", 1));
        other.commit();
      }
      rivals.forEach(Thread::start);
      check.run();
      held.commit();
    }
    for (Thread rival : rivals) {
      rival.join();
    }
    queue.admin().resume(QUEUE);
  }

  /** On SQLite it holds the whole file, so work can only be expected to go on afterwards. */
  void holdFileFor(Duration time) throws SQLException, InterruptedException {
    try (Connection held = begin()) {
      queue.within(held).push(new Nothing(), UNIQUE);
      Thread.sleep(time.toMillis());
      held.commit();
    }
  }

  private Connection begin() throws SQLException {
    Connection connection = Sql.connect(url);
    connection.setAutoCommit(false);
    return connection;
  }

  private void rival() {
    for (int push = 0; push < MOST_PUSHES; push++) {
      try {
        queue.push(new Nothing(), UNIQUE);
        return;
      } catch (PushException e) {
        // This push does depend on the transaction.
      }
    }
  }
}

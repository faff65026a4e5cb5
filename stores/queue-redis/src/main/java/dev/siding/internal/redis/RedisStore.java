package dev.siding.internal.redis;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.siding.JobState;
import dev.siding.internal.redis.Server.Access;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Notifications;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.store.Transaction;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.Text;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol.Command;

/** Jobs in Redis. */
final class RedisStore implements SharedStore {
  static final int FORMAT = 2;

  /** After this many conflicts, work shuts out other commits, so that it cannot starve. */
  private static final int PATIENT_RUNS = 4;

  private static final int MOST_RUNS = 20;

  /** Past this, a round trip for the time costs next to nothing. */
  private static final int MOST_APPENDED = 100;

  /** The room for succeeded and cancelled jobs on a server that has no maxmemory. */
  private static final long MOST_HISTORY_BYTES = 64 << 20;

  private final Server server;
  private final RedisCatalog catalog;
  private final RecentTime recent;
  private volatile Listener listener = new Notifications();
  private volatile boolean mayUseChannel = true;

  RedisStore(Server server, @Nullable LongSupplier clock) {
    this.server = server;
    this.catalog = new RedisCatalog(server, clock);
    this.recent = new RecentTime(catalog::now);
  }

  @Override
  public <T> T write(Function<Transaction, T> work) {
    RedisTransaction.Runs runs = new RedisTransaction.Runs();
    for (int run = 1; run <= MOST_RUNS; run++) {
      boolean alone = run > PATIENT_RUNS;
      try {
        if (alone) {
          Commit.whenFree(server, Access.WORK, "enter", List.of(runs.token));
        }
        RedisTransaction tx = new RedisTransaction(catalog, runs, catalog.now());
        T result = work.apply(tx);
        tx.commit();
        recent.forget();
        runs.notifications.replay(listener);
        return result;
      } catch (Commit.Conflict e) {
        runs.careful = true;
      } finally {
        if (alone) {
          Commit.leave(server, runs.token);
        }
      }
    }
    throw new StoreException(
        StoreException.Kind.BUSY, "Other processes keep changing what this one must.", null);
  }

  @Override
  public long reserveBlock(Instant since) {
    return server
        .call(
            Access.WORK,
            "reserve",
            List.of(Integer.toString(FORMAT), Long.toString(since.getEpochSecond())))
        .number();
  }

  @Override
  public boolean append(List<JobRow> rows, @Nullable Connection transaction) {
    if (transaction != null
        || catalog.clock() != null
        || rows.size() > MOST_APPENDED
        || rows.stream().anyMatch(row -> row.state() != JobState.READY)) {
      return false;
    }
    long now = recent.now();
    RedisTransaction tx = new RedisTransaction(catalog, new RedisTransaction.Runs(), now);
    tx.insert(Lists.transform(rows, row -> JobRow.fresh(row.id(), row.spec(), now, now)));
    try {
      tx.commit();
    } catch (Commit.Conflict e) {
      // Large jobs are staged, and may lose the gate. A write tries again.
      return false;
    }
    Notifications.ofAppended(rows).replay(listener);
    return true;
  }

  @Override
  public <T> T within(Connection transaction, Function<Transaction, T> work) {
    throw noTransactions();
  }

  @Override
  public void checkWithin(Connection transaction) {
    throw noTransactions();
  }

  private static UnsupportedOperationException noTransactions() {
    return new UnsupportedOperationException(
        "The redis backend does not support within(connection) or succeedWithin(connection): Redis"
            + " cannot join a database's transaction. Push after the commit, or keep jobs in that"
            + " database.");
  }

  @Override
  public Map<Long, List<Long>> runningByWorker() {
    return catalog.snapshot(Set.of(JobState.RUNNING), "-").heads().stream()
        .flatMap(
            head ->
                catalog
                    .range(head.partition(), Cursor.FIRST, Cursor.LAST, Integer.MAX_VALUE, 0)
                    .stream())
        .collect(
            Collectors.groupingBy(
                JobRow::worker, Collectors.mapping(JobRow::id, Collectors.toList())));
  }

  @Override
  public Map<Long, Integer> versions(Collection<Long> ids) {
    return Maps.transformValues(
        catalog.read(List.of(), List.of(), List.copyOf(ids)).rows(), JobRow::version);
  }

  @Override
  public Heartbeat openHeartbeat(Duration renewalTimeout) {
    return new RedisWatch(catalog, renewalTimeout, this::doWithoutChannel);
  }

  private void doWithoutChannel() {
    if (mayUseChannel) {
      mayUseChannel = false;
      Log.warn(
          "This Redis user may not use the channel "
              + server.channel
              + ", so workers find new jobs by polling. Allow it with &"
              + server.prefix
              + "* in the user's ACL.");
    }
  }

  @Override
  public boolean publishes() {
    return mayUseChannel;
  }

  @Override
  public void publish(String message) {
    try {
      server.command(Command.PUBLISH, server.channel, message);
    } catch (StoreException e) {
      if (!Text.message(e).contains("NOPERM")) {
        throw e;
      }
      doWithoutChannel();
    }
  }

  /** Redis runs one script while this process prepares or reads another. */
  @Override
  public boolean writesInParallel() {
    return true;
  }

  @Override
  public boolean isHistoryTooLarge() {
    Map<String, String> facts = Inspection.info(server);
    long most = Long.parseLong(facts.getOrDefault("maxmemory", "0"));
    long used = Long.parseLong(facts.getOrDefault("used_memory", "0"));
    return most > 0
        ? used > most / 10 * 8
        : used > MOST_HISTORY_BYTES
            && server.call(Access.READ, "history", List.of()).number() > MOST_HISTORY_BYTES;
  }

  @Override
  public Duration pollInterval() {
    return Duration.ofSeconds(1);
  }

  @Override
  public StoreReader reader() {
    return catalog;
  }

  @Override
  public void listen(Listener only) {
    listener = only;
  }

  @Override
  public void close() {
    server.close();
  }
}

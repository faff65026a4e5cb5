package dev.siding.internal.redis;

import com.google.common.collect.Maps;
import dev.siding.JobState;
import dev.siding.internal.redis.Server.Access;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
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

/** Jobs in Redis. Work that conflicts with another {@link RedisTransaction} runs again. */
final class RedisStore implements SharedStore {
  static final int FORMAT = 2;

  /** After this many conflicts, work takes the commit lock, so that it cannot starve. */
  private static final int OPTIMISTIC_RUNS = 4;

  private static final int MOST_RUNS = 20;

  /** Past this, the time that MULTI saves is worth its second round trip. */
  private static final int MOST_APPENDED = 100;

  /** The memory for succeeded and cancelled jobs on a server that has no maxmemory. */
  private static final long MOST_HISTORY_BYTES = 64 << 20;

  private final Server server;
  private final RedisReader reader;

  private volatile boolean mayUseChannel = true;

  RedisStore(Server server, @Nullable LongSupplier clock) {
    this.server = server;
    this.reader = new RedisReader(server, clock);
  }

  @Override
  public <T> T write(Function<Transaction, T> work) {
    RedisTransaction.RetryState retry = new RedisTransaction.RetryState();
    for (int run = 1; run <= MOST_RUNS; run++) {
      boolean exclusive = run > OPTIMISTIC_RUNS;
      try {
        if (exclusive) {
          Commit.callWhenUnlocked(server, Access.WORK, "lock", List.of(retry.token));
        }
        RedisTransaction tx = new RedisTransaction(reader, retry);
        T result = work.apply(tx);
        tx.commit();

        return result;
      } catch (Commit.Conflict e) {
        retry.conflicted = true;
      } finally {
        if (exclusive) {
          Commit.unlock(server, retry.token);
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
    return transaction == null
        && reader.clock() == null
        && (rows.size() <= MOST_APPENDED
            ? RedisTransaction.append(server, rows)
            : BulkInsert.append(server, rows));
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
    return reader.snapshot(Set.of(JobState.RUNNING), "-").heads().stream()
        .flatMap(
            head ->
                reader
                    .range(head.partition(), Cursor.FIRST, Cursor.LAST, Integer.MAX_VALUE, 0)
                    .stream())
        .collect(
            Collectors.groupingBy(
                JobRow::worker, Collectors.mapping(JobRow::id, Collectors.toList())));
  }

  @Override
  public Map<Long, Integer> versions(Collection<Long> ids) {
    return Maps.transformValues(
        reader.read(List.of(), List.of(), List.copyOf(ids)).rows(), JobRow::version);
  }

  @Override
  public Heartbeat openHeartbeat(Duration renewalTimeout) {
    return new RedisHeartbeat(reader, renewalTimeout, this::fallBackToPolling);
  }

  private void fallBackToPolling() {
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

  /** It writes in parallel, since Redis runs one script while this process prepares another. */
  @Override
  public Traits traits() {
    return new Traits(mayUseChannel, /* writesInParallel= */ true, Duration.ofSeconds(1));
  }

  @Override
  public void publish(String message) {
    try {
      server.command(Command.PUBLISH, server.channel, message);
    } catch (StoreException e) {
      if (!Text.message(e).contains("NOPERM")) {
        throw e;
      }
      fallBackToPolling();
    }
  }

  @Override
  public boolean isHistoryTooLarge() {
    Map<String, String> info = ServerCheck.info(server);
    long most = Long.parseLong(info.getOrDefault("maxmemory", "0"));
    long used = Long.parseLong(info.getOrDefault("used_memory", "0"));
    return most > 0
        ? used > most / 10 * 8
        : used > MOST_HISTORY_BYTES
            && server.call(Access.READ, "history", List.of()).number() > MOST_HISTORY_BYTES;
  }

  @Override
  public StoreReader reader() {
    return reader;
  }

  @Override
  public void close() {
    server.close();
  }
}

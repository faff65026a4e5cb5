package dev.siding.internal.redis;

import com.google.common.collect.Iterables;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.StateCodes;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.support.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * Stores a list of new jobs with MULTI, which takes the server half as long as the script would. It
 * reads nothing that another commit could change, so it need not wait for the commit lock.
 */
final class BulkInsert {
  /** The server is held up for about 20 ms by so many. */
  private static final int MOST_ROWS = 8000;

  private static final long MOST_CHARACTERS = 4 << 20;

  private BulkInsert() {}

  /**
   * Adds the server's time to the rows'. Returns false if it stored nothing, as when they are too
   * many.
   */
  static boolean append(Server server, List<JobRow> rows) {
    return rows.size() <= MOST_ROWS
        && rows.stream().mapToLong(row -> payload(row).length()).sum() <= MOST_CHARACTERS
        && server.withConnection(connection -> append(server, connection, rows));
  }

  private static boolean append(Server server, Connection connection, List<JobRow> rows) {
    // An earlier try whose answer was lost may still be on its way. Whichever comes second is
    // aborted.
    String first = Layout.id(rows.get(0).id());
    String guard = server.prefix + "pushing:" + first;
    List<Object> before =
        server.pipeline(
            connection,
            false,
            List.of(
                command(Command.UNWATCH),
                command(Command.WATCH, guard),
                command(Command.HEXISTS, server.prefix + "jobs", first),
                command(Command.TIME)));
    if (new Reply(before.get(2)).number() == 1) {
      throw Commit.duplicate();
    }
    Reply time = new Reply(before.get(3));
    long now = Long.parseLong(time.get(0).text()) * 1_000_000 + Long.parseLong(time.get(1).text());
    List<CommandArguments> commands =
        new ArrayList<>(
            List.of(
                command(Command.MULTI),
                command(Command.SET, guard, ""),
                command(Command.DEL, guard)));
    commands.addAll(inserts(server.prefix, rows, now));
    commands.add(command(Command.EXEC));
    if (!(Iterables.getLast(server.pipeline(connection, true, commands))
        instanceof List<?> results)) {
      return false;
    }
    for (Object result : results) {
      if (result instanceof JedisDataException error) {
        throw new StoreException(
            StoreException.Kind.UNKNOWN,
            "Redis stored only part of a push: " + Text.message(error),
            error);
      }
    }
    return true;
  }

  private static List<CommandArguments> inserts(String prefix, List<JobRow> rows, long now) {
    Layout layout = new Layout();
    CommandArguments payloads = command(Command.HSET, prefix + "payloads");
    CommandArguments jobs = command(Command.HSET, prefix + "jobs");
    Map<QueuePartition, CommandArguments> partitions = new HashMap<>();
    for (JobRow given : rows) {
      JobRow row = JobRow.fresh(given.id(), given.spec(), now, now + given.due());
      String id = Layout.id(row.id());
      payloads.add(id).add(payload(row));
      jobs.add(id).add(layout.write(row));
      partitions
          .computeIfAbsent(
              new QueuePartition(row.state(), row.queue()),
              partition -> command(Command.ZADD, prefix + "line:" + Layout.partition(partition)))
          .add("0")
          .add(Layout.member(row.cursor()));
    }
    List<CommandArguments> commands = new ArrayList<>(List.of(payloads, jobs));
    partitions.forEach(
        (partition, members) ->
            Collections.addAll(
                commands,
                members,
                command(
                    Command.SADD,
                    prefix + "lines:" + StateCodes.of(partition.state()),
                    partition.queue())));
    return commands;
  }

  private static String payload(JobRow row) {
    return (String) row.spec().payload;
  }

  private static CommandArguments command(Command command, String... arguments) {
    return new CommandArguments(command).addObjects((Object[]) arguments);
  }
}

package dev.siding.internal.redis;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.siding.JobState;
import dev.siding.internal.redis.Server.Access;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.StateCodes;
import dev.siding.internal.store.StoreReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol.Command;

/** Every read of the store, in a transaction or not. Long ones are made a page at a time. */
record RedisReader(Server server, @Nullable LongSupplier clock) implements StoreReader {
  static final int PAGE_SIZE = 1000;

  /**
   * The stripes' counters, those of the keys and rows that exist, and pages of lists with the rows
   * that they name. The time is 0 if nothing was asked for.
   */
  record Read(
      long now,
      List<String> locks,
      Map<String, KeyRecord> keys,
      Map<Long, JobRow> rows,
      List<ListEntry> entries,
      List<JobRow> listed) {}

  long time(long serverTime) {
    return clock == null ? serverTime : clock.getAsLong();
  }

  @Override
  public long now() {
    return time(server.call(Access.READ, "time", List.of()).number());
  }

  /** Each stripe is read no later than what it guards. */
  Read read(List<String> locks, List<String> names, List<Long> ids) {
    return read(locks, names, ids, Map.of());
  }

  /** The pages must be few and short. */
  Read read(List<String> locks, List<String> names, List<Long> ids, Map<ListEntry, Integer> pages) {
    Read read =
        new Read(
            0,
            new ArrayList<>(),
            new HashMap<>(),
            new HashMap<>(),
            new ArrayList<>(),
            new ArrayList<>());
    long now = 0;
    int total = locks.size() + names.size() + ids.size();
    Layout layout = new Layout();
    for (int from = 0; from < Math.max(total, pages.size()); from += 2 * PAGE_SIZE) {
      List<String> ranges = new ArrayList<>();
      if (from + 2 * PAGE_SIZE >= total) {
        pages.forEach((after, limit) -> ranges.addAll(range(after, limit)));
      }
      List<String> someLocks = window(locks, from);
      List<String> someNames = window(names, from - locks.size());
      List<Long> someIds = window(ids, from - locks.size() - names.size());
      Reply reply =
          server.call(
              Access.READ,
              "read",
              ImmutableList.<String>builder()
                  .add(Integer.toString(ranges.size()))
                  .addAll(ranges)
                  .add(Integer.toString(someLocks.size()))
                  .addAll(someLocks)
                  .add(Integer.toString(someNames.size()))
                  .addAll(someNames)
                  .addAll(Lists.transform(someIds, Layout::id))
                  .build());
      reply.get(0).list().forEach(count -> read.locks().add(count.text()));
      collect(someNames, reply.get(1), Layout::key, read.keys());
      collect(someIds, reply.get(2), (id, text) -> layout.read(id, text, ""), read.rows());
      for (Reply member : reply.get(3).list()) {
        read.entries()
            .add(
                Layout.entry(
                    member.text().substring(0, member.text().indexOf('\n')), member.text()));
      }
      read.listed().addAll(Layout.rows(reply.get(4)));
      now = time(reply.get(5).number());
    }
    return new Read(now, read.locks(), read.keys(), read.rows(), read.entries(), read.listed());
  }

  private static List<String> range(ListEntry after, int limit) {
    return List.of(
        "(" + Layout.write(after),
        "(" + KeyRecord.endOf(after.name() + "\n"),
        Integer.toString(limit));
  }

  private static <T> List<T> window(List<T> items, int from) {
    return items.subList(
        Ints.constrainToRange(from, 0, items.size()),
        Ints.constrainToRange(from + 2 * PAGE_SIZE, 0, items.size()));
  }

  private static <K, V> void collect(
      List<K> asked, Reply reply, BiFunction<K, String, V> reader, Map<K, V> found) {
    List<Reply> values = reply.list();
    for (int i = 0; i < asked.size(); i++) {
      if (!values.get(i).isNil()) {
        found.put(asked.get(i), reader.apply(asked.get(i), values.get(i).text()));
      }
    }
  }

  @Override
  public Snapshot snapshot(Set<JobState> states, String keyPrefix) {
    Reply reply = readPartitions(states, keyPrefix);
    List<Head> heads =
        reply.get(2).list().stream()
            .map(
                head ->
                    new Head(
                        Layout.partition(head.get(0).text()),
                        Layout.timeOfMember(head.get(1).text())))
            .toList();
    return new Snapshot(time(reply.get(0).number()), heads, Layout.keys(reply.get(1)));
  }

  private Reply readPartitions(Set<JobState> states, String keyPrefix) {
    List<String> arguments =
        new ArrayList<>(List.of("[" + keyPrefix, "(" + KeyRecord.endOf(keyPrefix)));
    states.forEach(state -> arguments.add(Integer.toString(StateCodes.of(state))));
    return callAfterPendingCommit("snapshot", arguments);
  }

  /** A read that sees all that is committed. The fourth part of its reply says if it did not. */
  private Reply callAfterPendingCommit(String operation, List<String> arguments) {
    Reply reply = server.call(Access.READ, operation, arguments);
    if (reply.get(3).number() == 0) {
      return reply;
    }
    // A large commit is half applied, and its pusher may have died.
    Commit.applyPublished(server);
    return server.call(Access.READ, operation, arguments);
  }

  @Override
  public Optional<JobRow> find(long id) {
    return Layout.rows(callAfterPendingCommit("find", List.of("-1", Layout.id(id)))).stream()
        .findFirst();
  }

  /** A row as it is stored; empty if there is none. */
  String text(long id) {
    return server.command(Command.HGET, server.prefix + "jobs", Layout.id(id)).text();
  }

  @Override
  public List<JobRow> page(QueuePartition partition, Cursor from, boolean backwards, int limit) {
    return range(partition, from, backwards ? Cursor.FIRST : Cursor.LAST, limit, LISTED_PAYLOAD);
  }

  /** The rows between two cursors, from the first towards the second. */
  List<JobRow> range(
      QueuePartition partition, Cursor from, Cursor to, int limit, int payloadBytes) {
    List<JobRow> rows = new ArrayList<>();
    for (Cursor next = from; rows.size() < limit; next = rows.get(rows.size() - 1).cursor()) {
      int wanted = Math.min(PAGE_SIZE, limit - rows.size());
      List<String> arguments =
          new ArrayList<>(
              List.of(
                  Layout.partition(partition),
                  "(" + Layout.member(next),
                  "(" + Layout.member(to),
                  Integer.toString(wanted),
                  Integer.toString(payloadBytes)));
      if (to.equals(Cursor.FIRST)) {
        arguments.add("REV");
      }
      List<JobRow> page = Layout.rows(callAfterPendingCommit("page", arguments));
      rows.addAll(page);
      if (page.size() < wanted) {
        break;
      }
    }
    return rows;
  }

  @Override
  public List<KeyRecord> keys(String prefix, String after, int limit) {
    return Layout.keys(
        server.call(
            Access.READ,
            "keys",
            List.of(
                after.isEmpty() ? "[" + prefix : "(" + after,
                "(" + KeyRecord.endOf(prefix),
                Integer.toString(limit))));
  }

  @Override
  public List<KeyRecord> findKeys(Collection<String> names) {
    return List.copyOf(read(List.of(), List.copyOf(names), List.of()).keys().values());
  }

  @Override
  public List<ListEntry> entries(ListEntry after, int limit) {
    return entries(Map.of(after, limit));
  }

  List<ListEntry> entries(Map<ListEntry, Integer> wanted) {
    List<ListEntry> found = new ArrayList<>();
    Deque<Map.Entry<ListEntry, Integer>> requests = new ArrayDeque<>(wanted.entrySet());
    while (!requests.isEmpty()) {
      List<Map.Entry<ListEntry, Integer>> some = new ArrayList<>();
      List<String> arguments = new ArrayList<>();
      for (int most = 0; most < 4 * PAGE_SIZE && !requests.isEmpty(); ) {
        Map.Entry<ListEntry, Integer> request = requests.remove();
        int limit = Math.min(request.getValue(), PAGE_SIZE / 10);
        some.add(request);
        arguments.addAll(range(request.getKey(), limit));
        most += limit + 2;
      }
      List<Reply> replies = server.call(Access.READ, "entries", arguments).list();
      for (int i = 0; i < some.size(); i++) {
        String name = some.get(i).getKey().name();
        List<ListEntry> entries =
            replies.get(i).list().stream()
                .map(member -> Layout.entry(name, member.text()))
                .toList();
        found.addAll(entries);
        if (entries.size() == PAGE_SIZE / 10 && some.get(i).getValue() > entries.size()) {
          requests.add(
              Map.entry(entries.get(entries.size() - 1), some.get(i).getValue() - entries.size()));
        }
      }
    }
    return found;
  }

  @Override
  public List<JobRecord> records(Collection<Long> jobs, Set<JobRecord.Kind> kinds) {
    List<JobRecord> records = new ArrayList<>();
    for (List<Long> some : Iterables.partition(jobs, PAGE_SIZE / 10)) {
      List<String> arguments = new ArrayList<>(List.of(kinds.toString()));
      some.forEach(job -> arguments.add(Layout.id(job)));
      List<Reply> found = server.call(Access.READ, "records", arguments).list();
      for (int i = 0; i < found.size(); i += 2) {
        records.add(Layout.record(found.get(i).text(), found.get(i + 1).text()));
      }
    }
    return records;
  }

  @Override
  public long count(JobState state) {
    return readPartitions(Set.of(state), "-").get(2).list().stream()
        .mapToLong(head -> head.get(2).number())
        .sum();
  }

  @Override
  public List<Long> count(List<QueuePartition> partitions, int cap) {
    List<Long> counts = new ArrayList<>();
    for (List<QueuePartition> some : Lists.partition(partitions, PAGE_SIZE)) {
      server
          .call(Access.READ, "count", Lists.transform(some, Layout::partition))
          .list()
          .forEach(count -> counts.add(Math.min(cap, count.number())));
    }
    return counts;
  }
}

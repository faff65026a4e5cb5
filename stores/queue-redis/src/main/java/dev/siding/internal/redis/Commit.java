package dev.siding.internal.redis;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.redis.Server.Access;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Waits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Makes a transaction's writes, if what it read is still so. Redis does not roll back a script that
 * fails, and runs nothing else meanwhile, so a large commit is staged in pieces and published in
 * one step.
 */
final class Commit {
  /** Thrown when something that was read has changed, so that the work must run again. */
  static final class Conflict extends RuntimeException {
    private static final long serialVersionUID = 1;

    Conflict() {
      super(null, null, false, false);
    }
  }

  /** Enough for the outcomes of two claims. */
  private static final int MOST_AT_ONCE = 2200;

  /** A staged entry costs more, since it is unpacked too. */
  private static final int MOST_STAGED = 1100;

  private static final int MOST_CHARACTERS = 1 << 20;

  private final Server server;
  private final String token;
  private final List<String> checks = new ArrayList<>();
  private final List<String> writes = new ArrayList<>();
  private Access access = Access.WORK;

  Commit(Server server, String token) {
    this.server = server;
    this.token = token;
  }

  void check(String kind, String name, String value) {
    Collections.addAll(checks, kind, name, value);
  }

  void write(String kind, String name, String value) {
    Collections.addAll(writes, kind, name, value);
    access = kind.equals("n") ? Access.ADD : access;
  }

  void run() {
    if (writes.isEmpty() && checks.isEmpty()) {
      return;
    }
    if (pieces(writes, MOST_AT_ONCE).size() <= 1 && checks.size() <= 3 * MOST_AT_ONCE) {
      expectDone(whenFree(server, access, "commit", arguments(Iterables.concat(checks, writes))));
      return;
    }
    List<List<String>> pieces = pieces(writes, MOST_STAGED);
    try {
      pieces.forEach(piece -> server.call(access, "stage", arguments(piece)));
      whenFree(server, Access.WORK, "enter", List.of(token));
      pieces(checks, MOST_AT_ONCE)
          .forEach(piece -> expectDone(server.call(Access.WORK, "check", arguments(piece))));
      expectDone(
          server.call(Access.WORK, "publish", List.of(token, Integer.toString(pieces.size()))));
    } catch (RuntimeException e) {
      leave(server, token);
      throw e;
    }
    try {
      finishPublished(server);
    } catch (StoreException e) {
      // It is committed, and the next process to look applies the rest.
    }
  }

  private List<String> arguments(Iterable<String> entries) {
    return ImmutableList.<String>builder().add(token).addAll(entries).build();
  }

  private static List<List<String>> pieces(List<String> entries, int most) {
    List<List<String>> pieces = new ArrayList<>();
    int start = 0;
    long characters = 0;
    for (int end = 3; end <= entries.size(); end += 3) {
      characters += entries.get(end - 1).length();
      if (end - start == 3 * most || characters > MOST_CHARACTERS || end == entries.size()) {
        pieces.add(entries.subList(start, end));
        start = end;
        characters = 0;
      }
    }
    return pieces;
  }

  private static void expectDone(Reply reply) {
    if (reply.text().equals("duplicate")) {
      throw new StoreException(
          StoreException.Kind.DUPLICATE, "Redis has a job with that id already.", null);
    }
    if (!reply.text().equals("done")) {
      throw new Conflict();
    }
  }

  /** Calls an operation that must wait its turn behind another process's large commit. */
  @CanIgnoreReturnValue
  static Reply whenFree(Server server, Access access, String operation, List<String> arguments) {
    long deadline = SystemClock.nanos() + server.timeout.toNanos();
    while (true) {
      Reply reply = server.call(access, operation, arguments);
      String refusal = reply.isList() ? "" : reply.text();
      if (refusal.equals("published")) {
        finishPublished(server);
      } else if (!refusal.equals("busy")) {
        return reply;
      } else if (!Waits.pause(deadline)) {
        throw new StoreException(
            StoreException.Kind.TRANSIENT,
            "Redis is kept busy by another process's large commit.",
            null);
      }
    }
  }

  static void finishPublished(Server server) {
    while (server.call(Access.WORK, "advance", List.of()).number() > 0) {}
  }

  static void leave(Server server, String token) {
    try {
      server.call(Access.WORK, "leave", List.of(token));
    } catch (StoreException e) {
      // The gate and the staged pieces expire.
    }
  }
}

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
 * Makes a transaction's writes, unless what it read has changed. A small commit is one script call.
 *
 * <p>A script blocks the server, and is not rolled back if it fails. So a large commit is staged in
 * pieces on a list that expires, checked under the commit lock, and published by renaming the list.
 * Before the rename none of it counts. After it, any process applies the pieces, one a call, and no
 * other commit or claim is made until they are done.
 */
final class Commit {
  /** What must be unchanged. The script knows each by its letter. */
  enum Check {
    FENCE("f"),
    STRIPE("s");

    private final String letter;

    Check(String letter) {
      this.letter = letter;
    }
  }

  /** What is written. Staged commits are stored with these letters. An empty value deletes. */
  enum Write {
    NEW_ROW("n"),
    ROW("r"),
    PAYLOAD("p"),
    RECORD("e"),
    KEY("k"),
    LIST_ENTRY("l"),
    /** Has no value: it increments the stripe's counter. */
    STRIPE("b");

    private final String letter;

    Write(String letter) {
      this.letter = letter;
    }
  }

  /** Thrown when something that was read has changed, so that the work must run again. */
  static final class Conflict extends RuntimeException {
    private static final long serialVersionUID = 1;

    Conflict() {
      super(null, null, false, false);
    }
  }

  /** Enough for the outcomes of two claims. */
  private static final int MOST_AT_ONCE = 2200;

  /** A staged write costs more, since it is unpacked too. */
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

  void check(Check kind, String name, String value) {
    Collections.addAll(checks, kind.letter, name, value);
  }

  void write(Write kind, String name, String value) {
    Collections.addAll(writes, kind.letter, name, value);
    access = kind == Write.NEW_ROW ? Access.ADD : access;
  }

  int size() {
    return writes.size() / 3;
  }

  boolean fitsOneCall() {
    return pieces(writes, MOST_AT_ONCE).size() <= 1 && checks.size() <= 3 * MOST_AT_ONCE;
  }

  /**
   * Makes a commit that fits one call, through an operation that may do more. Returns its reply.
   */
  @CanIgnoreReturnValue
  Reply runWith(String operation, List<String> own) {
    Reply reply =
        callWhenUnlocked(
            server,
            access,
            operation,
            arguments(
                Iterables.concat(List.of(Integer.toString(own.size())), own, checks, writes)));
    if (!reply.isList()) {
      expectDone(reply);
    }
    return reply;
  }

  void run() {
    if (writes.isEmpty() && checks.isEmpty()) {
      return;
    }
    if (fitsOneCall()) {
      runWith("commit", List.of());
      return;
    }
    List<List<String>> pieces = pieces(writes, MOST_STAGED);
    try {
      pieces.forEach(piece -> server.call(access, "stage", arguments(piece)));
      callWhenUnlocked(server, Access.WORK, "lock", List.of(token));
      pieces(checks, MOST_AT_ONCE)
          .forEach(piece -> expectDone(server.call(Access.WORK, "check", arguments(piece))));
      expectDone(
          server.call(Access.WORK, "publish", List.of(token, Integer.toString(pieces.size()))));
    } catch (RuntimeException e) {
      unlock(server, token);
      throw e;
    }
    try {
      applyPublished(server);
    } catch (StoreException e) {
      // It is committed, and the next process to look applies the rest.
    }
  }

  private List<String> arguments(Iterable<String> triples) {
    return ImmutableList.<String>builder().add(token).addAll(triples).build();
  }

  private static List<List<String>> pieces(List<String> triples, int most) {
    List<List<String>> pieces = new ArrayList<>();
    int start = 0;
    long characters = 0;
    for (int end = 3; end <= triples.size(); end += 3) {
      characters += triples.get(end - 1).length();
      if (end - start == 3 * most || characters > MOST_CHARACTERS || end == triples.size()) {
        pieces.add(triples.subList(start, end));
        start = end;
        characters = 0;
      }
    }
    return pieces;
  }

  static StoreException duplicate() {
    return new StoreException(
        StoreException.Kind.DUPLICATE, "Redis has a job with that id already.", null);
  }

  private static void expectDone(Reply reply) {
    if (reply.text().equals("duplicate")) {
      throw duplicate();
    }
    if (!reply.text().equals("done")) {
      throw new Conflict();
    }
  }

  /**
   * Calls an operation that must wait for the commit lock, and for a published commit to be
   * applied.
   */
  @CanIgnoreReturnValue
  static Reply callWhenUnlocked(
      Server server, Access access, String operation, List<String> arguments) {
    long deadline = SystemClock.nanos() + server.timeout.toNanos();
    while (true) {
      Reply reply = server.call(access, operation, arguments);
      String refusal = reply.isList() ? "" : reply.text();
      if (refusal.equals("published")) {
        applyPublished(server);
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

  static void applyPublished(Server server) {
    while (server.call(Access.WORK, "apply_piece", List.of()).number() > 0) {}
  }

  static void unlock(Server server, String token) {
    try {
      server.call(Access.WORK, "unlock", List.of(token));
    } catch (StoreException e) {
      // The commit lock and the staged pieces expire.
    }
  }
}

package dev.siding.stores;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Multiset;
import com.google.common.collect.Range;
import dev.siding.JobState;
import dev.siding.stores.ChaosJobs.Run;
import dev.siding.stores.ChaosPusher.Answer;
import dev.siding.stores.ChaosPusher.Push;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** What was seen in a chaos run, and the promises that it is held to. */
final class ChaosAudit {
  final List<Push> pushes = new ArrayList<>();
  final List<Run> runs = new ArrayList<>();
  final List<Integer> rows = new ArrayList<>();

  /** For each killed worker, the jobs that the store had as running just after the kill. */
  final Map<Integer, Set<Long>> claimsAtKill = new HashMap<>();

  /** The times at which a job that started could have been held during a crash. */
  final List<Range<Long>> crashes = new ArrayList<>();

  /** The times at which a job that started could have been undone by a restore. */
  final List<Range<Long>> restores = new ArrayList<>();

  /** The times at which a job that started could have been running in a snapshot. */
  final List<Range<Long>> snapshots = new ArrayList<>();

  /** For each worker, the jobs that it said it interrupted because a renewal was late. */
  final Multimap<Integer, Long> cutOff = HashMultimap.create();

  final ChaosKeyAudit keys = new ChaosKeyAudit();

  long succeeded;
  int failing;
  long dead;

  /** How each of the jobs that last for the whole run ended. */
  final List<JobState> lasting = new ArrayList<>();

  int heldTransactions;
  String probes = "";

  /** Whether the store can join transactions, so that jobs write exactly-once rows. */
  boolean transactions = true;

  /** Each way in which a promise was broken, with the numbers of the jobs that show it. */
  record Verdict(String summary, Multimap<String, Integer> violations) {
    @Override
    public String toString() {
      StringBuilder text = new StringBuilder(summary);
      violations
          .asMap()
          .forEach(
              (what, jobs) ->
                  text.append(
                      "VIOLATION: %s (%,d): %s%n"
                          .formatted(what, jobs.size(), Iterables.limit(jobs, 10))));
      return text + (violations.isEmpty() ? "No violations." : "");
    }
  }

  private enum Cause {
    KILL,
    CRASH,
    RESTORE,
    LATE_RENEWAL,
    NONE
  }

  Verdict verdict() {
    Multimap<String, Integer> violations = LinkedHashMultimap.create();
    BitSet ran = new BitSet();
    runs.forEach(run -> ran.set(run.number()));
    checkPushes(ran, violations);
    if (transactions) {
      checkRows(ran, violations);
    }
    // A restore gives keys back to jobs that had finished with them.
    keys.spans.removeIf(span -> isWithin(restores, span.start() / 1000));
    keys.check(pushes, runs, violations);
    Multiset<Cause> repeats = checkRepeats(violations);
    if (succeeded != ran.cardinality()) {
      violations.put(
          "jobs that ran, less those that succeeded", ran.cardinality() - (int) succeeded);
    }
    if (dead != failing) {
      violations.put("dead jobs, less those that always fail", (int) dead - failing);
    }
    IntStream.range(0, lasting.size())
        .filter(job -> lasting.get(job) != JobState.SUCCEEDED)
        .forEach(job -> violations.put("a long job did not succeed", job));
    String summary =
        """
        Jobs acknowledged:  %,d (%,d more refused, %,d with an unknown outcome)
        Jobs succeeded:     %,d
        Workers killed:     %,d (those that went down with a crash included)
        Database crashes:   %,d
        Restores:           %,d
        Held transactions:  %s
        Repeats:            %,d after a kill, %,d after a crash, %,d after a restore,
                            %,d after a late renewal, %,d unexplained
        Failing jobs dead:  %,d
        Long jobs:          %,d
        Unrelated jobs:     %s
        Exactly-once rows:  %s
        Runs under keys:    %,d
        Batches:            %,d
        Fan-ins:            %,d
        Ticks:              %,d
        """
            .formatted(
                jobs(pushes, Answer.ACKNOWLEDGED),
                jobs(pushes, Answer.REFUSED),
                jobs(pushes, Answer.UNKNOWN),
                succeeded,
                claimsAtKill.size(),
                crashes.size(),
                restores.size(),
                transactions ? heldTransactions : "not on this store",
                repeats.count(Cause.KILL),
                repeats.count(Cause.CRASH),
                repeats.count(Cause.RESTORE),
                repeats.count(Cause.LATE_RENEWAL),
                repeats.count(Cause.NONE),
                dead,
                lasting.size(),
                probes,
                transactions ? "%,d".formatted(rows.size()) : "not on this store",
                keys.spans.size(),
                acknowledgedWith(2),
                acknowledgedWith(1),
                keys.ticks.size());
    return new Verdict(summary, violations);
  }

  private long acknowledgedWith(int followers) {
    return pushes.stream()
        .filter(push -> push.answer() == Answer.ACKNOWLEDGED && push.followers() == followers)
        .count();
  }

  static int jobs(List<Push> pushes, Answer answer) {
    return pushes.stream().filter(push -> push.answer() == answer).mapToInt(Push::size).sum();
  }

  private void checkPushes(BitSet ran, Multimap<String, Integer> violations) {
    for (Push push : pushes) {
      int stored = ran.get(push.first(), push.end()).cardinality();
      if (push.answer() == Answer.ACKNOWLEDGED && stored < push.size()) {
        violations.put("an acknowledged push lost jobs", ran.nextClearBit(push.first()));
      } else if (push.answer() == Answer.REFUSED && stored > 0) {
        violations.put("a refused push ran", push.first());
      } else if (stored > 0 && stored < push.size()) {
        violations.put("a push was stored in part", push.first());
      }
    }
  }

  private void checkRows(BitSet ran, Multimap<String, Integer> violations) {
    Multiset<Integer> written = HashMultiset.create(rows);
    // A restore can undo a job's commit after the job has seen it, and before its outcome.
    runs.stream()
        .filter(run -> isWithin(snapshots, run.millis()) && !written.contains(run.number()))
        .forEach(run -> written.add(run.number()));
    ran.stream()
        .filter(number -> ChaosJobs.writesARow(number) && written.count(number) != 1)
        .forEach(number -> violations.put("a row was not written exactly once", number));
  }

  private Multiset<Cause> checkRepeats(Multimap<String, Integer> violations) {
    Multiset<Cause> causes = HashMultiset.create();
    runs.sort(Comparator.comparingInt(Run::number).thenComparingLong(Run::millis));
    for (int i = 1; i < runs.size(); i++) {
      Run earlier = runs.get(i - 1);
      Run later = runs.get(i);
      if (earlier.number() == later.number()) {
        Cause cause = causeOf(earlier, later);
        causes.add(cause);
        if (cause == Cause.NONE) {
          violations.put("a repeat matches no kill, crash or restore", later.number());
        }
      }
    }
    return causes;
  }

  private Cause causeOf(Run earlier, Run later) {
    if (earlier.id() != later.id()) {
      return Cause.NONE;
    }
    if (earlier.worker() != later.worker()
        && claimsAtKill.getOrDefault(earlier.worker(), Set.of()).contains(earlier.id())) {
      return Cause.KILL;
    }
    if (isWithin(crashes, earlier.millis())) {
      return Cause.CRASH;
    }
    if (cutOff.containsEntry(earlier.worker(), earlier.id())) {
      return Cause.LATE_RENEWAL;
    }
    return isWithin(restores, earlier.millis()) ? Cause.RESTORE : Cause.NONE;
  }

  private static boolean isWithin(List<Range<Long>> times, long millis) {
    return times.stream().anyMatch(time -> time.contains(millis));
  }
}

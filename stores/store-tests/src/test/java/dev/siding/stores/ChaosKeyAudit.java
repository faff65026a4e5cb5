package dev.siding.stores;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimap;
import dev.siding.JobOptions;
import dev.siding.stores.ChaosJobs.Run;
import dev.siding.stores.ChaosJobs.Span;
import dev.siding.stores.ChaosPusher.Push;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The part of a chaos run's audit that is about keys, batches and schedules. */
final class ChaosKeyAudit {
  static final int LONGEST_LOG = 5_000_000;

  final List<Span> spans = new ArrayList<>();

  /** When each job of a schedule that ticks every second was pushed. */
  final List<Instant> ticks = new ArrayList<>();

  /** The keys and list entries that outlived all jobs. */
  final List<String> orphans = new ArrayList<>();

  /** What each process wrote that was not for the audit. */
  final List<String> errors = new ArrayList<>();

  void check(List<Push> pushes, List<Run> runs, Multimap<String, Integer> violations) {
    checkKeys(violations);
    checkFollowers(pushes, runs, violations);
    Set<Long> seconds = new HashSet<>();
    IntStream.range(0, ticks.size())
        .filter(tick -> !seconds.add(ticks.get(tick).getEpochSecond()))
        .forEach(tick -> violations.put("a tick fired twice", tick));
    orphans.forEach(name -> violations.put(name + " was left behind", 0));
    IntStream.range(0, errors.size())
        .filter(process -> errors.get(process).contains("deadlock"))
        .forEach(process -> violations.put("a process met a deadlock", process));
    IntStream.range(0, errors.size())
        .filter(process -> errors.get(process).contains("OutOfMemoryError"))
        .forEach(process -> violations.put("a process ran out of memory", process));
    IntStream.range(0, errors.size())
        .filter(process -> errors.get(process).length() > LONGEST_LOG)
        .forEach(process -> violations.put("a process flooded its log", process));
  }

  private void checkKeys(Multimap<String, Integer> violations) {
    ListMultimap<String, Span> running = ArrayListMultimap.create();
    Map<String, Integer> newest = new HashMap<>();
    spans.sort(Comparator.comparingLong(Span::start));
    for (Span span : spans) {
      JobOptions options = ChaosJobs.optionsOf(span.number());
      Map<String, Integer> limits = new HashMap<>(options.concurrency());
      for (String key : options.ordered()) {
        limits.put(key, 1);
        if (newest.merge(key, span.number(), Math::max) > span.number()) {
          violations.put("an ordered job was overtaken", span.number());
        }
      }
      limits.forEach(
          (key, limit) -> {
            running.get(key).removeIf(other -> other.end() <= span.start());
            running.put(key, span);
            if (running.get(key).size() > limit) {
              violations.put("the limit of " + key + " was exceeded", span.number());
            }
          });
    }
  }

  private static void checkFollowers(
      List<Push> pushes, List<Run> runs, Multimap<String, Integer> violations) {
    Map<Integer, Long> starts = new HashMap<>();
    runs.forEach(run -> starts.merge(run.number(), run.millis(), Math::min));
    for (Push push : pushes) {
      int split = push.end() - push.followers();
      long last =
          IntStream.range(push.first(), split)
              .mapToLong(job -> starts.getOrDefault(job, 0L))
              .max()
              .orElse(0);
      IntStream.range(split, push.end())
          .filter(job -> starts.getOrDefault(job, last) < last)
          .forEach(job -> violations.put("a job started before those it waits for", job));
    }
  }
}

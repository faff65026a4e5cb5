package dev.siding.internal.dispatch;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.siding.JobState;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.Validation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Which named queues this process believes to have ready or due jobs, and whose turn is next. It is
 * a hint that saves asking the store, which has the last word. Not thread-safe.
 */
public final class ReadyQueues implements Store.Listener {
  /**
   * Each queue in a claim costs the store a statement, so many queues take turns between claims.
   */
  private static final int LEAST_PORTION = 256;

  private static final int FEWEST_PORTIONS = 4;

  /** How long to leave a queue whose due jobs another transaction holds. */
  private static final long LOCKED_PAUSE_MICROS = 200_000;

  private final WorkerAllocation allocation;

  /** For each group, its queues that have ready jobs, the one served longest ago first. */
  private final List<Set<String>> ready = new ArrayList<>();

  private final Map<String, int[]> claimedCounts = new HashMap<>();
  private final Map<String, Long> due = new HashMap<>();

  /** When each queue was last found to have no due job that could be locked. */
  private final Map<String, Long> noneDue = new HashMap<>();

  private Set<String> paused = Set.of();
  private long nextDue = Long.MAX_VALUE;

  public ReadyQueues(WorkerAllocation allocation) {
    this.allocation = allocation;
    allocation.sizes().forEach(size -> ready.add(new LinkedHashSet<>()));
  }

  /** Only a refresh can tell what changed. */
  @Override
  public void onChange() {}

  @Override
  public void onJobAvailable(String queue, long at) {
    if (at != Store.NOW) {
      Long known = due.get(queue);
      if (known == null || at < known) {
        due.put(queue, at);
        nextDue = Math.min(nextDue, at);
      }
    } else if (!paused.contains(queue)) {
      int group = allocation.groupOf(queue);
      if (group != WorkerAllocation.NONE) {
        ready.get(group).add(queue);
      }
    }
  }

  public void reset(List<StoreReader.Head> heads, Set<String> nowPaused) {
    paused = nowPaused;
    due.clear();
    nextDue = Long.MAX_VALUE;
    Set<String> withWork = new HashSet<>();
    Set<String> locked = new HashSet<>();
    for (StoreReader.Head head : heads) {
      String queue = head.partition().queue();
      if (!Validation.isQueueName(queue)) {
        // Only a row edited by hand has such a name, and it could not be read.
        continue;
      }
      boolean isReady = head.partition().state() == JobState.READY;
      Long tried = isReady ? null : noneDue.get(queue);
      if (tried != null && head.at() <= tried) {
        locked.add(queue);
        onJobAvailable(queue, tried + LOCKED_PAUSE_MICROS);
      } else {
        onJobAvailable(queue, isReady ? Store.NOW : head.at());
      }
      if (isReady && !paused.contains(queue)) {
        withWork.add(queue);
      }
    }
    ready.forEach(queues -> queues.retainAll(withWork));
    noneDue.keySet().retainAll(locked);
  }

  public void foundNoneDue(String queue, long now) {
    noneDue.put(queue, now);
  }

  public void emptied(String queue) {
    ready.forEach(queues -> queues.remove(queue));
  }

  /** Counts a job that this process now holds. */
  public void claimed(String queue) {
    claimedCounts.computeIfAbsent(queue, any -> new int[1])[0]++;
  }

  /** Counts a job that it no longer holds. */
  public void released(String queue) {
    // A few counts of zero stay, or a lone worker would make a new one for every job.
    if (--requireNonNull(claimedCounts.get(queue))[0] == 0 && claimedCounts.size() > 16) {
      claimedCounts.remove(queue);
    }
  }

  public boolean hasReady(int group) {
    return !ready.get(group).isEmpty();
  }

  public boolean isAnyPaused() {
    return !paused.isEmpty();
  }

  public boolean isPaused(String queue) {
    return paused.contains(queue);
  }

  /** When the first scheduled job falls due; {@link Long#MAX_VALUE} if there is none. */
  public long nextDue() {
    return nextDue;
  }

  public List<String> dueBy(long now) {
    return List.copyOf(Maps.filterValues(due, at -> at <= now).keySet());
  }

  /**
   * Splits a claim among a group's queues. Whichever holds the fewest workers goes first, since
   * plain turns would let a queue of slow jobs end up holding them all. A quick queue thus gets
   * back each worker that it frees, with no weights, and no worker idles while any has work.
   */
  public Map<String, Integer> shares(int group, int wanted) {
    Set<String> queues = ready.get(group);
    if (queues.isEmpty() || wanted == 0) {
      return Map.of();
    }
    if (queues.size() == 1) {
      return Map.of(queues.iterator().next(), wanted);
    }
    Map<String, Integer> shares = new LinkedHashMap<>();
    // A claim exceeds the group only once jobs have proved quick, so that the next comes soon.
    int portions =
        wanted > allocation.sizes().get(group)
            ? Math.max(FEWEST_PORTIONS, wanted / LEAST_PORTION)
            : wanted;
    int portion = Math.max(1, wanted / Math.min(queues.size(), portions));
    for (int left = wanted; left > 0; left -= portion) {
      String neediest = leastServed(queues, shares);
      shares.merge(neediest, Math.min(portion, left), Integer::sum);
      queues.remove(neediest);
      queues.add(neediest);
    }
    return shares;
  }

  private String leastServed(Set<String> queues, Map<String, Integer> shares) {
    String neediest = "";
    int fewest = Integer.MAX_VALUE;
    for (Iterator<String> next = queues.iterator(); next.hasNext() && fewest > 0; ) {
      String queue = next.next();
      int[] count = claimedCounts.get(queue);
      int holding = (count == null ? 0 : count[0]) + shares.getOrDefault(queue, 0);
      if (holding < fewest) {
        neediest = queue;
        fewest = holding;
      }
    }
    return neediest;
  }
}

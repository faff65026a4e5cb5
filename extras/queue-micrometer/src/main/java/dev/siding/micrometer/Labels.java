package dev.siding.micrometer;

import io.micrometer.core.instrument.Tags;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Turns queues and job types into a bounded set of tag values. Those that come first keep their
 * names. The caps are checked without a lock, so racing threads may pass them by a few.
 */
final class Labels {
  static final String OTHER = "other";
  static final int MOST_QUEUES = 50;
  static final int MOST_PAIRS = 300;

  private static final int MOST_REMEMBERED = 2000;

  /** What the JVM adds to the name of a lambda's class, or of another hidden one. */
  private static final Pattern GENERATED = Pattern.compile("(?<=\\$\\$Lambda)[$/].*|/.*");

  record Label(String queue, String type) {
    Tags tags() {
      return Tags.of("queue", queue, "type", type);
    }
  }

  private final Map<String, Map<String, Label>> byQueue = new ConcurrentHashMap<>();
  private final Map<String, Label> ofOtherQueues = new ConcurrentHashMap<>();
  private final Set<Label> pairs = ConcurrentHashMap.newKeySet();

  /** Allocates nothing for a queue and a class that it has seen. */
  Label of(String queue, String className) {
    Map<String, Label> known = byQueue.get(queue);
    if (known == null && byQueue.size() < MOST_QUEUES) {
      known = byQueue.computeIfAbsent(queue, any -> new ConcurrentHashMap<>());
    }
    return known == null ? of(ofOtherQueues, OTHER, className) : of(known, queue, className);
  }

  private Label of(Map<String, Label> known, String queue, String className) {
    Label label = known.get(className);
    if (label == null) {
      label = new Label(queue, GENERATED.matcher(className).replaceFirst(""));
      if (pairs.size() < MOST_PAIRS) {
        pairs.add(label);
      } else if (!pairs.contains(label)) {
        label = new Label(queue, OTHER);
      }
      if (known.size() < MOST_REMEMBERED) {
        known.put(className, label);
      }
    }
    return label;
  }
}

package dev.siding.internal.store;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** What was announced, gathered until it can be passed on. Not thread-safe. */
public final class Notifications implements Store.Listener {
  private final Set<String> ready = new HashSet<>();
  private final Map<String, Long> due = new HashMap<>();
  private boolean changed;

  @Override
  public void onJobAvailable(String queue, long at) {
    if (at == Store.NOW) {
      ready.add(queue);
    } else {
      due.merge(queue, at, Math::min);
    }
  }

  @Override
  public void onChange() {
    changed = true;
  }

  public void retractReady(String queue) {
    ready.remove(queue);
  }

  public boolean isEmpty() {
    return !changed && ready.isEmpty() && due.isEmpty();
  }

  public void replay(Store.Listener listener) {
    if (changed) {
      listener.onChange();
    }
    ready.forEach(queue -> listener.onJobAvailable(queue, Store.NOW));
    due.forEach(listener::onJobAvailable);
  }

  /**
   * A line for each queue: the time, a space and the name. Empty if there are too many, or any is
   * vague.
   */
  public String toMessage() {
    if (changed || ready.size() + due.size() > 8) {
      return "";
    }
    StringJoiner lines = new StringJoiner("\n");
    ready.forEach(queue -> lines.add(Store.NOW + " " + queue));
    due.forEach((queue, at) -> lines.add(at + " " + queue));
    return lines.toString();
  }

  /** Reads {@link #toMessage}. Anything else counts as a change. */
  public static void replay(String message, Store.Listener listener) {
    for (String line : Splitter.on('\n').split(message)) {
      int space = line.indexOf(' ');
      Long at = space < 0 ? null : Longs.tryParse(line.substring(0, space));
      if (at == null) {
        listener.onChange();
      } else {
        listener.onJobAvailable(line.substring(space + 1), at);
      }
    }
  }
}

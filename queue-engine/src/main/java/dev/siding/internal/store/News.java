package dev.siding.internal.store;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import dev.siding.JobState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** What was announced, gathered until it can be passed on. Not thread-safe. */
public final class News implements Store.Listener {
  private final Set<String> ready = new HashSet<>();
  private final Map<String, Long> due = new HashMap<>();
  private boolean changed;

  /**
   * For {@link SharedStore#append}, after which only the store knows when a scheduled row is due.
   */
  public static News ofAppended(List<Row> rows) {
    News news = new News();
    for (Row row : rows) {
      if (row.state() == JobState.READY) {
        news.heard(row.queue(), Store.NOW);
      } else {
        news.heardOfChange();
      }
    }
    return news;
  }

  @Override
  public void heard(String queue, long at) {
    if (at == Store.NOW) {
      ready.add(queue);
    } else {
      due.merge(queue, at, Math::min);
    }
  }

  @Override
  public void heardOfChange() {
    changed = true;
  }

  public boolean isEmpty() {
    return !changed && ready.isEmpty() && due.isEmpty();
  }

  public void tell(Store.Listener listener) {
    if (changed) {
      listener.heardOfChange();
    }
    ready.forEach(queue -> listener.heard(queue, Store.NOW));
    due.forEach(listener::heard);
  }

  /**
   * A line for each queue: the time, a space and the name. Empty for news too large or too vague.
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

  /** Reads {@link #toMessage}. Anything else counts as news of a change. */
  public static void tell(String message, Store.Listener listener) {
    for (String line : Splitter.on('\n').split(message)) {
      int space = line.indexOf(' ');
      Long at = space < 0 ? null : Longs.tryParse(line.substring(0, space));
      if (at == null) {
        listener.heardOfChange();
      } else {
        listener.heard(line.substring(space + 1), at);
      }
    }
  }
}

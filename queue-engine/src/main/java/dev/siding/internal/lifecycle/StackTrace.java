package dev.siding.internal.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import java.util.Iterator;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * A printed stack trace in two parts, so that errors from one place can share the larger.
 *
 * @param messages the trace with one {@link #GAP} for each run of frames
 * @param frames those runs, with an empty line between them
 */
record StackTrace(String messages, String frames) {
  private static final String GAP = "\tat ...";

  static StackTrace split(String printed) {
    // Only text that any store can hold in a key counts as a frame. One look mostly does for all.
    boolean storable = isStorable(printed);
    StringJoiner messages = new StringJoiner("\n");
    StringJoiner frames = new StringJoiner("\n\n");
    for (int start = 0; start <= printed.length(); ) {
      int next = start;
      while (isFrame(printed, next)
          && (storable || isStorable(printed.substring(next, endOfLine(printed, next))))) {
        next = endOfLine(printed, next) + 1;
      }
      if (next > start) {
        messages.add(GAP);
        frames.add(printed.substring(start, next - 1));
      } else {
        next = endOfLine(printed, start) + 1;
        messages.add(printed.substring(start, next - 1));
      }
      start = next;
    }
    return new StackTrace(messages.toString(), frames.toString());
  }

  private static int endOfLine(String text, int start) {
    int end = text.indexOf('\n', start);
    return end < 0 ? text.length() : end;
  }

  private static boolean isFrame(String text, int start) {
    int at = start;
    while (text.startsWith("\t", at)) {
      at++;
    }
    return at > start && text.startsWith("at ", at);
  }

  /** Half of a surrogate pair does not survive UTF-8. */
  private static boolean isStorable(String text) {
    return text.indexOf('\0') < 0 && new String(text.getBytes(UTF_8), UTF_8).equals(text);
  }

  /** What {@link #split} was given. With no frames, the gaps stay. */
  String join() {
    Iterator<String> runs = Splitter.on("\n\n").omitEmptyStrings().split(frames).iterator();
    return Splitter.on('\n')
        .splitToStream(messages)
        .map(line -> line.equals(GAP) && runs.hasNext() ? runs.next() : line)
        .collect(Collectors.joining("\n"));
  }

  /** Names the frames. Empty if there are none. */
  String hash() {
    return frames.isEmpty()
        ? ""
        : Hashing.farmHashFingerprint64().hashBytes(frames.getBytes(UTF_8)).toString();
  }
}

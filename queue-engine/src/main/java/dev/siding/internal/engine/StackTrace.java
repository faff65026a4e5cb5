package dev.siding.internal.engine;

import com.google.common.base.CharMatcher;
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

  /** Only text that any store can hold in a key counts as a frame. */
  private static final CharMatcher UNSAFE =
      CharMatcher.is('\0').or(CharMatcher.inRange('\ud800', '\udfff'));

  static StackTrace split(String printed) {
    StringJoiner messages = new StringJoiner("\n");
    StringJoiner frames = new StringJoiner("\n");
    boolean inRun = false;
    for (String line : Splitter.on('\n').split(printed)) {
      boolean frame = isFrame(line);
      if (frame && !inRun) {
        messages.add(GAP);
        if (frames.length() > 0) {
          frames.add("");
        }
      }
      (frame ? frames : messages).add(line);
      inRun = frame;
    }
    return new StackTrace(messages.toString(), frames.toString());
  }

  private static boolean isFrame(String line) {
    int indent = 0;
    while (line.startsWith("\t", indent)) {
      indent++;
    }
    return indent > 0 && line.startsWith("at ", indent) && UNSAFE.matchesNoneOf(line);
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
        : Hashing.farmHashFingerprint64().hashUnencodedChars(frames).toString();
  }
}

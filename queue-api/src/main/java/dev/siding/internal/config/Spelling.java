package dev.siding.internal.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the word that someone meant to type. */
public final class Spelling {
  private Spelling() {}

  /** "Did you mean ...? ", or nothing. */
  public static String suggestion(String typed, Collection<String> words) {
    return closest(typed, words, 3).map(word -> "Did you mean " + word + "? ").orElse("");
  }

  static Optional<String> closest(String typed, Collection<String> words, int mostEdits) {
    return words.stream()
        .filter(
            word ->
                Math.abs(word.length() - typed.length()) <= mostEdits
                    && edits(typed, word) <= mostEdits)
        .min(Comparator.comparingInt(word -> edits(typed, word)));
  }

  private static int edits(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < to.length(); j++) {
        int replace = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(replace, Math.min(row[j], diagonal) + 1);
      }
    }
    return row[to.length()];
  }
}

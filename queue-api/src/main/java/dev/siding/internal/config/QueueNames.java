package dev.siding.internal.config;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * The value of {@code siding.queues}: the named queues to serve, or with {@code except}, those not
 * to.
 */
public record QueueNames(Set<String> names, boolean except) {
  public static final QueueNames ALL = new QueueNames(Set.of(), true);

  private static final CharMatcher SEPARATORS = CharMatcher.anyOf("._- ");

  /** Settings match a name loosely, since the environment has only capitals and underscores. */
  public static String fold(String name) {
    return SEPARATORS.replaceFrom(name.toLowerCase(Locale.ROOT), '-');
  }

  static QueueNames parse(String text) {
    if (Values.text(text).equals("*") || Ascii.equalsIgnoreCase(text, "all")) {
      return ALL;
    }
    List<String> items = Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text);
    boolean except = text.startsWith("!");
    Set<String> names = new HashSet<>();
    for (String item : items) {
      String name = item.startsWith("!") ? item.substring(1).strip() : item;
      if (item.startsWith("!") != except || !name.matches("[^-\\s\"'*;\\[][^\\s;*]*")) {
        break;
      }
      names.add(fold(name));
    }
    if (names.isEmpty() || names.size() != items.size()) {
      throw Values.wrong(
          text,
          "all, or different names between commas (mail, reports), or such names each after a !"
              + " (!mail, !reports)");
    }
    return new QueueNames(Set.copyOf(names), except);
  }

  public boolean includes(String folded) {
    return names.contains(folded) != except;
  }
}

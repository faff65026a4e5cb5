package dev.siding.internal.store;

/** A small named record. What its fields mean is up to the rule that owns the name. */
public record KeyRecord(String name, long counter, long time, String text) {
  /** The first name after all those with this prefix, which ends in an ASCII character. */
  public static String endOf(String prefix) {
    int last = prefix.length() - 1;
    return prefix.substring(0, last) + (char) (prefix.charAt(last) + 1);
  }
}

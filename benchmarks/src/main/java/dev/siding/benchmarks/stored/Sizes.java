package dev.siding.benchmarks.stored;

import java.util.Base64;
import java.util.Random;
import java.util.function.IntConsumer;

/** How much a round does. */
public final class Sizes {
  /** Below 1, shrinks rounds and backlogs, to try a change out. */
  private static final double SCALE =
      Double.parseDouble(System.getenv().getOrDefault("SCALE", "1"));

  public static final int WORKERS = 20;
  public static final int LIST = 5_000;
  public static final String PAYLOAD = payload(100);
  static final long ROUND_NANOS = scaledNanos(500);

  private Sizes() {}

  public static int scaled(int size) {
    return (int) Math.max(1, size * SCALE);
  }

  public static long scaledNanos(int millis) {
    return scaled(millis) * 1_000_000L;
  }

  /** Random, so that a store gains little by compressing it. */
  static String payload(int length) {
    byte[] bytes = new byte[length];
    new Random(1).nextBytes(bytes);
    return Base64.getEncoder().encodeToString(bytes).substring(0, length);
  }

  /** Splits a number of jobs into lists, and passes on the size of each. */
  public static void inLists(int jobs, IntConsumer list) {
    for (int left = jobs; left > 0; left -= LIST) {
      list.accept(Math.min(left, LIST));
    }
  }
}

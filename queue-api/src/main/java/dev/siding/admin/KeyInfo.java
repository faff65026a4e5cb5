package dev.siding.admin;

import java.util.List;

/**
 * An ordered, concurrency or rate key at which jobs wait.
 *
 * @param kind "ordered", "concurrency" or "rate"
 * @param key the key
 * @param limit its limit, in words
 * @param holders the ids of the jobs that hold it
 * @param waiting how many wait, counted up to {@link #CAP}
 */
public record KeyInfo(String kind, String key, String limit, List<String> holders, int waiting) {
  /** This many means this many or more. */
  public static final int CAP = 100;
}

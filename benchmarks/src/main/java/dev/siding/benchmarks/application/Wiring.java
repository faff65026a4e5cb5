package dev.siding.benchmarks.application;

import dev.siding.ErrorHandler;
import dev.siding.JobFailure;
import java.util.Map;
import java.util.Properties;

/**
 * What a plain application and a Spring one are both made from.
 *
 * @param store what {@link Backend#newStore} gave
 * @param more settings beside those that choose the store
 */
public record Wiring(String store, Map<String, String> more) {
  /** For the failures that a benchmark causes on purpose. */
  public static final class Quiet implements ErrorHandler {
    @Override
    public void handle(JobFailure failure) {}
  }

  /** A setting's value that has the queue load {@link Quiet}. */
  public static final String QUIET = Quiet.class.getName();

  boolean isSql() {
    return store.startsWith("jdbc:");
  }

  Properties settings() {
    Properties settings = new Properties();
    settings.putAll(more);
    if (!isSql()) {
      settings.setProperty(store.startsWith("redis:") ? "siding.url" : "siding.backend", store);
    }
    return settings;
  }

  String poolUrl() {
    if (store.startsWith("jdbc:sqlite:")) {
      return store
          + "?journal_mode=WAL&synchronous=FULL&busy_timeout=5000&transaction_mode=IMMEDIATE";
    }
    return isSql() ? store : "jdbc:sqlite::memory:";
  }
}

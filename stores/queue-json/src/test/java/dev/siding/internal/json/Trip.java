package dev.siding.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.internal.config.SettingsSources;
import dev.siding.internal.store.JobSpec;
import java.util.Map;
import java.util.Properties;

/** The way to a store and back. */
final class Trip {
  /** A job that is only its fields. */
  interface Idle extends Job {
    @Override
    default void run() {}
  }

  private Trip() {}

  static JsonCodec codec(Map<String, String> settings) {
    Properties properties = new Properties();
    properties.putAll(settings);
    return new JsonCodec(SettingsSources.only(properties));
  }

  static JobSpec store(Job job) {
    return codec(Map.of()).encode(job, JobOptions.defaults());
  }

  /** Another codec reads the bytes, as in another process. */
  static Job andBack(Job job) {
    JobSpec stored = store(job);
    return read(stored.type, new String(((String) stored.payload).getBytes(UTF_8), UTF_8));
  }

  static Job read(String type, String json) {
    return codec(Map.of()).decode(new JobSpec(type, json, JobOptions.defaults()));
  }
}

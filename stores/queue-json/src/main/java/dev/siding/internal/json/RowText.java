package dev.siding.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.store.Notes;
import dev.siding.internal.support.Log;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A row's options and notes as JSON, which is null when there is nothing to say. One instance
 * serves one batch of rows, in which most have the same options.
 */
public final class RowText {
  private JobOptions options = JobOptions.defaults();
  private @Nullable String text;

  /** The queue and priority are left out, since a store keeps those where it can index them. */
  public @Nullable String write(JobOptions next) {
    if (!next.equals(options)) {
      ObjectNode json = Mapper.JOBS.createObjectNode();
      next.delay().ifPresent(delay -> json.put("delay", delay.toString()));
      next.at().ifPresent(at -> json.put("at", at.toString()));
      next.maxAttempts().ifPresent(attempts -> json.put("maxAttempts", attempts));
      next.timeout().ifPresent(timeout -> json.put("timeout", timeout.toString()));
      next.meta().forEach((key, value) -> json.withObjectProperty("meta").put(key, value));
      next.unique().ifPresent(key -> json.put("unique", key));
      next.coalesce().ifPresent(key -> json.put("coalesce", key));
      next.ordered().forEach(key -> json.withArrayProperty("ordered").add(key));
      next.concurrency()
          .forEach((key, limit) -> json.withObjectProperty("concurrency").put(key, limit));
      next.rates()
          .forEach(
              (key, rate) ->
                  json.withObjectProperty("rate")
                      .putArray(key)
                      .add(rate.permits())
                      .add(rate.per().toString()));
      next.afterIds().forEach(id -> json.withArrayProperty("after").add(id));
      next.batch().ifPresent(id -> json.put("batch", id));
      options = next;
      text = toText(json);
    }
    return text;
  }

  /** A row whose options cannot be read gets a defect, so that it fails alone. */
  public JobSpec read(
      String type, String payload, String queue, int priority, @Nullable String stored) {
    if (!Objects.equals(stored, text)
        || !queue.equals(options.queue())
        || priority != options.priority()) {
      JobOptions base =
          queue.equals(JobOptions.DEFAULT_QUEUE)
              ? JobOptions.defaults()
              : JobOptions.defaults().queue(queue);
      base = priority == 0 ? base : base.priority(priority);
      try {
        options = stored == null ? base : readOptions(base, Mapper.JOBS.readTree(stored));
        text = stored;
      } catch (IOException | RuntimeException e) {
        return new JobSpec(type, payload, base, "its options are damaged.");
      }
    }
    return new JobSpec(type, payload, options);
  }

  private static JobOptions readOptions(JobOptions base, JsonNode json) {
    JobOptions read = base;
    for (Map.Entry<String, JsonNode> option : json.properties()) {
      JsonNode value = option.getValue();
      read =
          switch (option.getKey()) {
            case "delay" -> read.delay(Duration.parse(value.asText()));
            case "at" -> read.at(Instant.parse(value.asText()));
            case "maxAttempts" -> read.maxAttempts(value.intValue());
            case "timeout" -> read.timeout(Duration.parse(value.asText()));
            case "meta" -> each(read, value, (so, key, entry) -> so.meta(key, entry.asText()));
            case "unique" -> read.unique(value.asText());
            case "coalesce" -> read.coalesce(value.asText());
            case "ordered" ->
                texts(value).stream().reduce(read, JobOptions::ordered, JobOptions::overriddenBy);
            case "concurrency" ->
                each(read, value, (so, key, limit) -> so.concurrency(key, limit.intValue()));
            case "rate" ->
                each(
                    read,
                    value,
                    (so, key, rate) ->
                        so.rate(
                            key, rate.path(0).intValue(), Duration.parse(rate.path(1).asText())));
            case "after" -> read.afterIds(texts(value));
            case "batch" -> read.batch(value.asText());
            default -> throw new IllegalArgumentException(option.getKey());
          };
    }
    return read;
  }

  private static List<String> texts(JsonNode array) {
    return ImmutableList.copyOf(Iterables.transform(array, JsonNode::asText));
  }

  private static Map<String, String> texts(Set<Map.Entry<String, JsonNode>> entries) {
    return entries.stream()
        .collect(
            Collectors.toUnmodifiableMap(Map.Entry::getKey, entry -> entry.getValue().asText()));
  }

  private interface EntryReader {
    JobOptions read(JobOptions soFar, String key, JsonNode value);
  }

  private static JobOptions each(JobOptions start, JsonNode entries, EntryReader reader) {
    JobOptions read = start;
    for (Map.Entry<String, JsonNode> entry : entries.properties()) {
      read = reader.read(read, entry.getKey(), entry.getValue());
    }
    return read;
  }

  public static @Nullable String write(Notes notes) {
    if (notes.equals(Notes.NONE)) {
      return null;
    }
    ObjectNode json = Mapper.JOBS.createObjectNode();

    for (JobInfo.FailedAttempt error : notes.errors()) {
      json.withArrayProperty("errors")
          .addObject()
          .put("attempt", error.attempt())
          .put("at", error.at().toString())
          .put("type", error.type())
          .put("message", error.message());
    }
    notes.marks().forEach(mark -> json.withArrayProperty("marks").add(mark.name()));
    notes.saved().forEach((name, value) -> json.withObjectProperty("saved").put(name, value));
    if (notes.lost() > 0) {
      json.put("lost", notes.lost());
    }
    return toText(json);
  }

  /** Damaged notes are dropped: they are history, and the job can run without them. */
  public static Notes readNotes(long id, @Nullable String stored) {
    if (stored == null) {
      return Notes.NONE;
    }
    try {
      JsonNode json = Mapper.JOBS.readTree(stored);
      List<JobInfo.FailedAttempt> errors = new ArrayList<>();
      String trace = "";
      for (JsonNode error : json.path("errors")) {
        // In format 1, a trace that is left out is that of the error before.
        trace = error.path("stackTrace").asText(trace);
        errors.add(
            new JobInfo.FailedAttempt(
                error.path("attempt").intValue(),
                Instant.parse(error.path("at").asText()),
                error.path("type").asText(),
                error.path("message").asText(),
                trace));
      }
      Set<Notes.Mark> marks = EnumSet.noneOf(Notes.Mark.class);
      json.path("marks").forEach(mark -> marks.add(Notes.Mark.valueOf(mark.asText())));
      Map<String, String> saved = texts(json.path("saved").properties());
      return new Notes(List.copyOf(errors), marks, json.path("lost").intValue(), saved);
    } catch (IOException | RuntimeException e) {
      Log.warn("The notes of job " + id + " are damaged, and are passed over.");
      return Notes.NONE;
    }
  }

  /** By way of bytes, where Jackson escapes half of a surrogate pair, which a driver would lose. */
  private static @Nullable String toText(ObjectNode json) {
    try {
      return json.isEmpty() ? null : new String(Mapper.JOBS.writeValueAsBytes(json), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A record's fields as a JSON object. */
  public static String object(Map<String, String> fields) {
    ObjectNode json = Mapper.JOBS.createObjectNode();
    new TreeMap<>(fields).forEach(json::put);
    return requireNonNull(toText(json));
  }

  public static Map<String, String> readObject(String stored) {
    try {
      return texts(Mapper.JOBS.readTree(stored).properties());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A JSON array of these names. */
  public static String array(Collection<String> names) {
    return Mapper.JOBS.valueToTree(names).toString();
  }
}

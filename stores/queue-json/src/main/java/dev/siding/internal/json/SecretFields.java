package dev.siding.internal.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonMappingException;
import dev.siding.internal.support.Masking;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Objects;
import java.util.Optional;

/**
 * A payload has {@code "@secret:name": true} before each field that holds a secret, so that a tool
 * which lacks the job's class can mask it, even in JSON that was cut short.
 */
final class SecretFields {
  static final String MARK = "@secret:";

  /**
   * As a mark's name: all later fields of the object, among which are those of an unwrapped one.
   */
  static final String REST = "*";

  private static final String WHOLE = "@value";
  private static final String WRAPPER = "{\"" + MARK + WHOLE + "\":true,\"" + WHOLE + "\":";

  private SecretFields() {}

  /** Makes a marked field of a job that has no field to mark. */
  static String wrap(String json) {
    return WRAPPER + json + "}";
  }

  static String unwrap(String payload) {
    return payload.startsWith(WRAPPER)
        ? payload.substring(WRAPPER.length(), payload.length() - 1)
        : payload;
  }

  /** The secret field of this payload at or in which Jackson failed, if it did. */
  static Optional<String> failedIn(Throwable error, String payload) {
    if (!(error instanceof JsonMappingException mapping)) {
      return Optional.empty();
    }
    if (payload.startsWith(WRAPPER)) {
      return Optional.of(WHOLE);
    }
    return mapping.getPath().stream()
        .map(JsonMappingException.Reference::getFieldName)
        .filter(Objects::nonNull)
        .filter(name -> marks(payload, name) || marks(payload, REST))
        .findFirst();
  }

  private static boolean marks(String payload, String name) {
    return payload.contains('"' + MARK + name + '"');
  }

  /** The JSON with each secret's value masked and the marks left out. */
  static String mask(String json) {
    if (!json.contains(MARK)) {
      return json;
    }
    StringWriter masked = new StringWriter();
    try (JsonParser in = Mapper.JOBS.createParser(json);
        JsonGenerator out =
            Mapper.JOBS
                .createGenerator(masked)
                .disable(JsonGenerator.Feature.AUTO_CLOSE_JSON_CONTENT)) {
      for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
        if (token == JsonToken.FIELD_NAME) {
          copyField(in, out);
        } else {
          out.copyCurrentEventExact(in);
        }
      }
    } catch (IOException cutShort) {
      // What was copied so far is masked.
    }
    return masked.toString();
  }

  /** The parser keeps each open object's last mark. */
  private static void copyField(JsonParser in, JsonGenerator out) throws IOException {
    String name = in.currentName();
    JsonStreamContext object = in.getParsingContext();
    boolean rest = REST.equals(object.getCurrentValue());
    if (in.nextToken() == JsonToken.VALUE_TRUE && name.startsWith(MARK)) {
      object.setCurrentValue(rest ? REST : name.substring(MARK.length()));
    } else if (rest || name.equals(object.getCurrentValue())) {
      out.writeStringField(name, Masking.MASK);
      in.skipChildren();
    } else {
      out.writeFieldName(name);
      out.copyCurrentEventExact(in);
    }
  }
}

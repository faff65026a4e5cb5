package dev.siding.internal.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import dev.siding.Secret;
import dev.siding.internal.Masking;
import java.io.IOException;
import java.io.StringWriter;
import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Writes {@code "@secret:name": true} just before each {@link Secret} field, so that a tool which
 * lacks the job's class can mask it, even in JSON that was cut short.
 */
final class SecretFields extends BeanSerializerModifier {
  private static final long serialVersionUID = 1;
  private static final String MARK = "@secret:";

  @Override
  public List<BeanPropertyWriter> changeProperties(
      SerializationConfig config, BeanDescription bean, List<BeanPropertyWriter> properties) {
    Set<String> secret = new HashSet<>();
    for (var property : bean.findProperties()) {
      if (isSecret(bean.getBeanClass(), property.getInternalName())) {
        secret.add(property.getName());
      }
    }
    properties.replaceAll(
        property -> secret.contains(property.getName()) ? new Marked(property) : property);
    return properties;
  }

  private static boolean isSecret(Class<?> type, String name) {
    for (Class<?> level = type; level != null; level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        if (field.getName().equals(name) && field.isAnnotationPresent(Secret.class)) {
          return true;
        }
      }
    }
    return false;
  }

  private static final class Marked extends BeanPropertyWriter {
    private static final long serialVersionUID = 1;

    Marked(BeanPropertyWriter property) {
      super(property);
    }

    @Override
    public void serializeAsField(Object bean, JsonGenerator out, SerializerProvider provider)
        throws Exception {
      out.writeBooleanField(MARK + getName(), true);
      super.serializeAsField(bean, out, provider);
    }
  }

  /** The secret field of this JSON at or in which reading failed, if it did. */
  static Optional<String> failedIn(Throwable error, String json) {
    return error instanceof JsonMappingException mapping
        ? mapping.getPath().stream()
            .map(JsonMappingException.Reference::getFieldName)
            .filter(name -> name != null && json.contains('"' + MARK + name + '"'))
            .findFirst()
        : Optional.empty();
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
        if (token == JsonToken.FIELD_NAME && in.currentName().startsWith(MARK)) {
          in.nextToken();
          in.nextToken();
          out.writeStringField(in.currentName(), Masking.MASK);
          in.nextToken();
          in.skipChildren();
        } else {
          out.copyCurrentEventExact(in);
        }
      }
    } catch (IOException cutShort) {
      // What was copied so far is masked.
    }
    return masked.toString();
  }
}

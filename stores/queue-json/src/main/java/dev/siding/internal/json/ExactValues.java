package dev.siding.internal.json;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.ContextualKeyDeserializer;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.type.ArrayType;
import com.fasterxml.jackson.databind.type.ReferenceType;
import com.google.common.primitives.Primitives;
import java.io.IOException;
import java.lang.reflect.Array;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stored value as it was, or not at all. Once a field's type has changed, Jackson would by
 * itself make the byte -56 of 200, true of 7, and a moment of any number.
 */
@SuppressWarnings("serial") // Never serialised.
final class ExactValues extends BeanDeserializerModifier {
  @Override
  public JsonDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> delegate) {
    Class<?> type = bean.getBeanClass();
    return ScalarRules.hasRule(type) ? new Scalar(delegate, type, null) : delegate;
  }

  @Override
  public JsonDeserializer<?> modifyEnumDeserializer(
      DeserializationConfig config,
      JavaType type,
      BeanDescription bean,
      JsonDeserializer<?> delegate) {
    return modifyDeserializer(config, bean, delegate);
  }

  @Override
  public JsonDeserializer<?> modifyArrayDeserializer(
      DeserializationConfig config,
      ArrayType type,
      BeanDescription bean,
      JsonDeserializer<?> delegate) {
    return type.getContentType().isPrimitive() ? new Unboxing(delegate, type) : delegate;
  }

  /** OptionalInt and its like. */
  @Override
  public JsonDeserializer<?> modifyReferenceDeserializer(
      DeserializationConfig config,
      ReferenceType type,
      BeanDescription bean,
      JsonDeserializer<?> delegate) {
    return type.getContentType().isPrimitive() ? new Unboxing(delegate, type) : delegate;
  }

  @Override
  public KeyDeserializer modifyKeyDeserializer(
      DeserializationConfig config, JavaType keyType, KeyDeserializer delegate) {
    Class<?> type = keyType.getRawClass();
    return ScalarRules.hasRule(type) ? new Key(delegate, type) : delegate;
  }

  /** What such a serializer writes follows no rule that is known here. */
  private static boolean hasOwnSerializer(@Nullable BeanProperty field) {
    return field != null
        && (field.getAnnotation(JsonSerialize.class) != null
            || field.getContextAnnotation(JsonSerialize.class) != null);
  }

  private static boolean writesText(JsonFormat.Value format) {
    JsonFormat.Shape shape = format.getShape();
    return shape == JsonFormat.Shape.STRING
        || (format.hasPattern() && !shape.isNumeric() && shape != JsonFormat.Shape.ARRAY);
  }

  private static Object reportMismatch(Class<?> type, DeserializationContext context)
      throws JsonMappingException {
    return context.reportInputMismatch(
        type, "the stored value would change if it were read as %s", type.getTypeName());
  }

  private static final class Key extends KeyDeserializer implements ContextualKeyDeserializer {
    private final KeyDeserializer delegate;
    private final Class<?> type;

    Key(KeyDeserializer delegate, Class<?> type) {
      this.delegate = delegate;
      this.type = type;
    }

    @Override
    public KeyDeserializer createContextual(
        DeserializationContext context, @Nullable BeanProperty field) {
      return hasOwnSerializer(field) ? delegate : this;
    }

    @Override
    public Object deserializeKey(String text, DeserializationContext context) throws IOException {
      Object key =
          type == Float.class ? Float.valueOf(text) : delegate.deserializeKey(text, context);
      return ScalarRules.matches(text, key, type) ? key : reportMismatch(type, context);
    }
  }

  private static final class Scalar extends DelegatingDeserializer {
    private final Class<?> type;

    /** Set if the field has its own way of being written. */
    private final JsonFormat.@Nullable Value format;

    Scalar(JsonDeserializer<?> delegate, Class<?> type, JsonFormat.@Nullable Value format) {
      super(delegate);
      this.type = Primitives.wrap(type);
      this.format = format;
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> delegate) {
      return new Scalar(delegate, type, format);
    }

    @Override
    public JsonDeserializer<?> createContextual(
        DeserializationContext context, @Nullable BeanProperty field) throws JsonMappingException {
      JsonDeserializer<?> delegate =
          context.handleSecondaryContextualization(_delegatee, field, context.constructType(type));
      if (field == null) {
        return new Scalar(delegate, type, null);
      }
      JsonFormat.Value own = field.findPropertyFormat(context.getConfig(), type);
      if (type == Date.class) {
        boolean hasOwn = hasOwnSerializer(field) || !own.equals(JsonFormat.Value.empty());
        return new Scalar(delegate, type, hasOwn ? own : null);
      }
      boolean isNumber = Number.class.isAssignableFrom(type);
      return hasOwnSerializer(field) || (!isNumber && own.hasShape() && !writesText(own))
          ? delegate
          : new Scalar(delegate, type, !isNumber && own.hasPattern() ? own : null);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      JsonToken token = parser.currentToken();
      if (token == JsonToken.VALUE_NUMBER_INT && (type == Long.class || type == Integer.class)) {
        return super.deserialize(parser, context);
      }
      String text = parser.getText();
      if (format != null && !(type == Date.class && SqlTimes.isDay(text))) {
        Object read =
            token.isNumeric() && writesText(format) ? null : super.deserialize(parser, context);
        Object value = read instanceof Date moment ? SqlTimes.dayStartingAt(moment, format) : read;
        return value != null ? value : reportMismatch(type, context);
      }
      Object value;
      if (type == Float.class && token.isNumeric()) {
        // By way of a double, as Jackson may go, it would be rounded twice.
        value = Float.valueOf(text);
      } else if (type == Date.class) {
        value = SqlTimes.isDay(text) ? Date.valueOf(text) : null;
      } else if (type == Timestamp.class && text.endsWith("Z")) {
        value = Timestamp.from(Instant.parse(text));
      } else {
        value = super.deserialize(parser, context);
      }
      return value != null && ScalarRules.matches(text, value, type)
          ? value
          : reportMismatch(type, context);
    }
  }

  /** Reads primitives as their boxes, since only those pass through {@link Scalar}. */
  private static final class Unboxing extends DelegatingDeserializer {
    private final JavaType type;

    Unboxing(JsonDeserializer<?> delegate, JavaType type) {
      super(delegate);
      this.type = type;
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> delegate) {
      return new Unboxing(delegate, type);
    }

    @Override
    public JsonDeserializer<?> createContextual(
        DeserializationContext context, @Nullable BeanProperty field) throws JsonMappingException {
      return hasOwnSerializer(field)
          ? context.handleSecondaryContextualization(_delegatee, field, type)
          : super.createContextual(context, field);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      Class<?> primitive = type.getContentType().getRawClass();
      if (!type.isArrayType()) {
        Object box = context.readValue(parser, primitive);
        return box instanceof Integer number
            ? OptionalInt.of(number)
            : box instanceof Long number
                ? OptionalLong.of(number)
                : OptionalDouble.of((Double) box);
      }
      if (!parser.isExpectedStartArrayToken()) {
        return super.deserialize(parser, context);
      }
      Object[] boxes = (Object[]) context.readValue(parser, Primitives.wrap(primitive).arrayType());
      Object array = Array.newInstance(primitive, boxes.length);
      for (int i = 0; i < boxes.length; i++) {
        Array.set(array, i, boxes[i] != null ? boxes[i] : reportMismatch(primitive, context));
      }
      return array;
    }
  }
}

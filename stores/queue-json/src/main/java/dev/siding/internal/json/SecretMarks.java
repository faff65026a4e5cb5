package dev.siding.internal.json;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializer;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.std.EnumSerializer;
import com.google.common.collect.Sets;
import dev.siding.internal.support.Classes;
import dev.siding.internal.support.Secrets;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which fields get one of {@link SecretFields}' marks. A secret that is not written as a
 * field of its own, as with JsonValue, a serializer or a map's key, marks the nearest one that is.
 */
@SuppressWarnings("serial") // Never serialised.
final class SecretMarks extends BeanSerializerModifier {
  private static final int MOST_VALUES = 1_000_000;

  /**
   * Whether Jackson writes a class field by field, so that it marks its own secrets, or as an
   * enum's name, which is none.
   */
  private static final ClassValue<Boolean> NEEDS_NO_MARK =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          SerializerProvider provider = Mapper.JOBS.getSerializerProviderInstance();
          try {
            JsonSerializer<?> writer = provider.findPrimaryPropertySerializer(type, null);
            return writer instanceof EnumSerializer
                || (writer instanceof BeanSerializer
                    && provider.getConfig().introspect(provider.constructType(type)).findAnyGetter()
                        == null);
          } catch (JsonMappingException unsupported) {
            return false;
          }
        }
      };

  /** An enum is searched once, since its fields may lead to a cache or a logger. */
  private static final ClassValue<Boolean> ENUM_HOLDS_SECRET =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          Secrets secrets = new Secrets(MOST_VALUES);
          return secrets.areIn(type.getEnumConstants()) || secrets.gaveUp();
        }
      };

  private enum When {
    ALWAYS,
    /** For a getter with no field, which may be made from any of them. */
    OWNER_HOLDS_SECRET,
    /** For a field that has its own way of being written. */
    VALUE_HOLDS_SECRET,
    VALUE_HAS_UNMARKED_SECRET
  }

  @Override
  public List<BeanPropertyWriter> changeProperties(
      SerializationConfig config, BeanDescription bean, List<BeanPropertyWriter> properties) {
    List<BeanPropertyWriter> all = new ArrayList<>();
    for (BeanPropertyWriter property : properties) {
      When when = when(bean, property);
      if (when != null) {
        all.add(new Mark(property, property.getFullName(), when, property.isUnwrapping()));
      }
      all.add(property);
    }
    return all;
  }

  private static @Nullable When when(BeanDescription bean, BeanPropertyWriter property) {
    if (property.getAnnotation(JsonAnyGetter.class) != null) {
      return null;
    }
    String name =
        bean.findProperties().stream()
            .filter(definition -> definition.getName().equals(property.getName()))
            .map(BeanPropertyDefinition::getInternalName)
            .findFirst()
            .orElse(property.getName());
    if (hasField(Secrets.fieldsOf(bean.getBeanClass()), name)) {
      return When.ALWAYS;
    }
    if (!hasField(RoundTripCheck.FIELDS.get(bean.getBeanClass()), name)) {
      return When.OWNER_HOLDS_SECRET;
    }
    if (!mayHoldSecret(property.getType())) {
      return null;
    }
    return property.getAnnotation(JsonSerialize.class) != null
            || property.getAnnotation(JsonFormat.class) != null
        ? When.VALUE_HOLDS_SECRET
        : When.VALUE_HAS_UNMARKED_SECRET;
  }

  private static boolean hasField(List<Field> fields, String name) {
    return fields.stream().anyMatch(field -> field.getName().equals(name));
  }

  private static boolean mayHoldSecret(@Nullable JavaType type) {
    if (type == null) {
      return false;
    }
    Class<?> raw = type.getRawClass();
    return !Classes.isJdk(raw)
        || (type.getContentType() == null
            ? !Modifier.isFinal(raw.getModifiers())
            : mayHoldSecret(type.getContentType()) || mayHoldSecret(type.getKeyType()));
  }

  private static boolean holdsSecret(@Nullable Object value) {
    Secrets secrets = new Secrets(MOST_VALUES);
    return secrets.areIn(value, constant -> ENUM_HOLDS_SECRET.get(constant.getDeclaringClass()))
        || secrets.gaveUp();
  }

  /** Whether writing this value would write a secret with no mark. */
  static boolean hasUnmarkedSecret(@Nullable Object value) {
    return hasUnmarkedSecret(value, null);
  }

  private static boolean hasUnmarkedSecret(@Nullable Object value, @Nullable Set<Object> outer) {
    if (value == null || value instanceof String) {
      return false;
    }
    if (!RoundTripCheck.isLibrary(value.getClass()) && !value.getClass().isArray()) {
      return !NEEDS_NO_MARK.get(value.getClass()) && holdsSecret(value);
    }
    Collection<?> elements = Secrets.elementsOf(value);
    if (elements == null) {
      return !Classes.isJdk(value.getClass()) && holdsSecret(value);
    }
    if (value instanceof Map.Entry<?, ?> entry
        && !(entry.getKey() instanceof String)
        && holdsSecret(entry.getKey())) {
      return true;
    }
    Set<Object> path = outer == null ? Sets.newIdentityHashSet() : outer;
    if (!path.add(value)) {
      return false;
    }
    boolean found = elements.stream().anyMatch(element -> hasUnmarkedSecret(element, path));
    path.remove(value);
    return found;
  }

  /** Runs before a field's own writer, and writes only its mark. */
  private static final class Mark extends BeanPropertyWriter {
    private final When when;
    private final boolean unwrapped;

    Mark(BeanPropertyWriter property, PropertyName name, When when, boolean unwrapped) {
      super(property, name);
      this.when = when;
      this.unwrapped = unwrapped;
    }

    @Override
    protected BeanPropertyWriter _new(PropertyName name) {
      return new Mark(this, name, when, unwrapped);
    }

    @Override
    public void serializeAsField(Object bean, JsonGenerator out, SerializerProvider provider)
        throws Exception {
      boolean secret =
          switch (when) {
            case ALWAYS -> true;
            case OWNER_HOLDS_SECRET -> holdsSecret(bean);
            case VALUE_HOLDS_SECRET -> holdsSecret(get(bean));
            case VALUE_HAS_UNMARKED_SECRET -> hasUnmarkedSecret(get(bean));
          };
      if (secret) {
        out.writeBooleanField(
            SecretFields.MARK + (unwrapped ? SecretFields.REST : getName()), true);
      }
    }

    /** An array has no place for a mark, so the field that holds it has one. */
    @Override
    public void serializeAsElement(Object bean, JsonGenerator out, SerializerProvider provider) {}
  }
}

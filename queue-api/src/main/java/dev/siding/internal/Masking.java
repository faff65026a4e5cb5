package dev.siding.internal;

import dev.siding.Secret;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes an object that holds a {@link Secret} field by field, since its own toString() would show
 * it.
 */
public final class Masking {
  public static final String MASK = "***";

  private static final int DEEPEST = 8;
  private static final int MOST_VALUES = 2000;

  private boolean masked;
  private int visited;

  private Masking() {}

  /** Empty if the object holds no secret. */
  static Optional<String> ifSecret(Object value) {
    Masking masking = new Masking();
    String text = masking.write(value, 0);
    return masking.masked ? Optional.of(text) : Optional.empty();
  }

  private String write(@Nullable Object value, int depth) {
    if (depth > DEEPEST || ++visited > MOST_VALUES) {
      return "...";
    }
    if (value instanceof Optional<?> optional) {
      return write(optional.orElse(null), depth + 1);
    }
    if (value instanceof Map.Entry<?, ?> entry) {
      return write(entry.getKey(), depth + 1) + "=" + write(entry.getValue(), depth + 1);
    }
    Collection<?> elements =
        value instanceof Map<?, ?> map
            ? map.entrySet()
            : value instanceof Object[] array
                ? Arrays.asList(array)
                : value instanceof Collection<?> some ? some : null;
    if (elements != null) {
      return elements.stream()
          .limit(100)
          .map(element -> write(element, depth + 1))
          .collect(Collectors.joining(", ", "[", "]"));
    }
    if (value == null || value instanceof Enum<?> || value.getClass().getClassLoader() == null) {
      return String.valueOf(value);
    }
    StringJoiner fields = new StringJoiner(", ", value.getClass().getSimpleName() + "[", "]");
    for (Class<?> type = value.getClass();
        type != null && type.getClassLoader() != null;
        type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          fields.add(field.getName() + "=" + write(field, value, depth));
        }
      }
    }
    return fields.toString();
  }

  private String write(Field field, Object owner, int depth) {
    if (field.isAnnotationPresent(Secret.class)) {
      masked = true;
      return MASK;
    }
    try {
      return field.trySetAccessible() ? write(field.get(owner), depth + 1) : "...";
    } catch (IllegalAccessException e) {
      return "...";
    }
  }
}

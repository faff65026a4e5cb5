package dev.siding.internal.support;

import com.google.common.collect.Iterables;
import dev.siding.Secret;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes an object that holds a {@link Secret} field by field, since its own toString() would show
 * it. Every part that holds none is left to its own toString(), which may hide things too.
 */
public final class Masking {
  public static final String MASK = "***";

  private static final int DEEPEST = 8;
  private static final int MOST_VALUES = 2000;
  private static final int MOST_ELEMENTS = 100;

  private final Secrets beyondCuts = new Secrets(50_000);
  private int secrets;

  /** How many parts were not looked into, and so may hold a secret. */
  private int cuts;

  private int visited;

  private Masking() {}

  static String describe(Object value) {
    return new Masking().write(value, 0).get();
  }

  /** The text comes later, so that no toString() is called on a part that is not shown. */
  private Supplier<String> write(@Nullable Object value, int depth) {
    if (depth > DEEPEST || ++visited > MOST_VALUES) {
      cuts++;
      return () -> "...";
    }
    if (value == null || value instanceof Enum<?> || value instanceof Submission<?>) {
      return () -> String.valueOf(value);
    }
    int secretsBefore = secrets;
    int cutsBefore = cuts;
    Collection<?> elements = Secrets.elementsOf(value);
    List<Supplier<String>> parts =
        elements != null ? writeElements(elements, depth) : writeFields(value, depth);
    if (elements == null && !value.getClass().isRecord()) {
      // Unlike a record's or a collection's, its toString() is its author's choice.
      if (cuts > cutsBefore && secrets == secretsBefore && beyondCuts.areIn(value)) {
        secrets++;
      }
      cuts = cutsBefore;
    }
    String name = elements == null ? value.getClass().getSimpleName() : "";
    return secrets == secretsBefore && cuts == cutsBefore
        ? value::toString
        : () ->
            parts.stream().map(Supplier::get).collect(Collectors.joining(", ", name + "[", "]"));
  }

  private List<Supplier<String>> writeElements(Collection<?> elements, int depth) {
    List<Supplier<String>> parts = new ArrayList<>();
    for (Object element : Iterables.limit(elements, MOST_ELEMENTS + 1)) {
      parts.add(write(element, parts.size() < MOST_ELEMENTS ? depth + 1 : DEEPEST + 1));
    }
    return parts;
  }

  private List<Supplier<String>> writeFields(Object owner, int depth) {
    List<Supplier<String>> parts = new ArrayList<>();
    for (Class<?> type = owner.getClass();
        type != null && type.getClassLoader() != null;
        type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        // Kotlin's lazy properties are in no toString(), and may be made from a secret.
        if (!Modifier.isStatic(field.getModifiers())
            && !field.getType().getName().equals("kotlin.Lazy")) {
          Supplier<String> text = write(field, owner, depth);
          parts.add(() -> field.getName() + "=" + text.get());
        }
      }
    }
    return parts;
  }

  private Supplier<String> write(Field field, Object owner, int depth) {
    if (Secrets.fieldsOf(owner.getClass()).contains(field)) {
      secrets++;
      return () -> MASK;
    }
    if (!field.trySetAccessible()) {
      // Its module is closed, so a secret in it could not be seen.
      cuts += field.getType().isPrimitive() || field.getType() == String.class ? 0 : 1;
      return () -> "...";
    }
    try {
      return write(field.get(owner), depth + 1);
    } catch (IllegalAccessException | ConcurrentModificationException e) {
      return () -> "...";
    }
  }
}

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

  private static final int MAX_DEPTH = 8;
  private static final int MAX_VALUES = 2000;
  private static final int MAX_ELEMENTS = 100;

  private final Secrets deepSearch = new Secrets(50_000);
  private int secrets;

  /** How many parts were not looked into, and so may hold a secret. */
  private int skipped;

  private int visited;

  private Masking() {}

  static String describe(Object value) {
    return new Masking().write(value, 0).get();
  }

  /** The text comes later, so that no toString() is called on a part that is not shown. */
  private Supplier<String> write(@Nullable Object value, int depth) {
    if (depth > MAX_DEPTH || ++visited > MAX_VALUES) {
      skipped++;
      return () -> "...";
    }
    if (value == null || value instanceof Enum<?> || value instanceof StandIn) {
      return () -> String.valueOf(value);
    }
    int secretsBefore = secrets;
    int skippedBefore = skipped;
    Collection<?> elements = Secrets.elementsOf(value);
    List<Supplier<String>> parts =
        elements != null ? writeElements(elements, depth) : writeFields(value, depth);
    if (elements == null && !value.getClass().isRecord()) {
      // Unlike a record's or a collection's, its toString() is its author's choice.
      if (skipped > skippedBefore && secrets == secretsBefore && deepSearch.areIn(value)) {
        secrets++;
      }
      skipped = skippedBefore;
    }
    String name = elements == null ? value.getClass().getSimpleName() : "";
    return secrets == secretsBefore && skipped == skippedBefore
        ? value::toString
        : () ->
            parts.stream().map(Supplier::get).collect(Collectors.joining(", ", name + "[", "]"));
  }

  private List<Supplier<String>> writeElements(Collection<?> elements, int depth) {
    List<Supplier<String>> parts = new ArrayList<>();
    for (Object element : Iterables.limit(elements, MAX_ELEMENTS + 1)) {
      parts.add(write(element, parts.size() < MAX_ELEMENTS ? depth + 1 : MAX_DEPTH + 1));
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
      skipped += field.getType().isPrimitive() || field.getType() == String.class ? 0 : 1;
      return () -> "...";
    }
    try {
      return write(field.get(owner), depth + 1);
    } catch (IllegalAccessException | ConcurrentModificationException e) {
      return () -> "...";
    }
  }
}

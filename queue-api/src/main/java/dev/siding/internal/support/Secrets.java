package dev.siding.internal.support;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multimap;
import com.google.common.collect.Sets;
import dev.siding.Secret;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A search for {@link Secret} fields, which looks at a bounded number of values. */
public final class Secrets {
  private record Fields(ImmutableList<Field> all, ImmutableList<Field> secret) {}

  private static final ClassValue<Fields> FIELDS =
      new ClassValue<>() {
        @Override
        protected Fields computeValue(Class<?> type) {
          ImmutableList<Field> all =
              Stream.<Class<?>>iterate(
                      type,
                      level -> level != null && level.getClassLoader() != null,
                      Class::getSuperclass)
                  .flatMap(Secrets::declaredBy)
                  .peek(Field::trySetAccessible)
                  .collect(ImmutableList.toImmutableList());
          return new Fields(
              all, all.stream().filter(Secrets::isSecret).collect(ImmutableList.toImmutableList()));
        }
      };

  private int left;

  public Secrets(int maxValues) {
    left = maxValues;
  }

  /** The secret fields of this class, inherited ones included. */
  public static List<Field> fieldsOf(Class<?> type) {
    return FIELDS.get(type).secret();
  }

  /** Whether a secret is in this value, at any depth. */
  public boolean areIn(@Nullable Object value) {
    return areIn(value, null);
  }

  /** Likewise. If {@code inEnum} is given, it answers for each enum, which is then not searched. */
  public boolean areIn(@Nullable Object value, @Nullable Predicate<Enum<?>> inEnum) {
    Set<Object> seen = Sets.newIdentityHashSet();
    Deque<Object> waiting = new ArrayDeque<>();
    Optional.ofNullable(value).ifPresent(waiting::add);
    while (!waiting.isEmpty()) {
      Object next = waiting.remove();
      if (inEnum != null && next instanceof Enum<?> constant) {
        if (inEnum.test(constant)) {
          return true;
        }
        continue;
      }
      if (!fieldsOf(next.getClass()).isEmpty()) {
        return true;
      }
      try {
        for (Object part : partsOf(next)) {
          if (--left < 0) {
            return false;
          }
          if (part != null && !(part instanceof String) && seen.add(part)) {
            waiting.add(part);
          }
        }
      } catch (RuntimeException unreadable) {
        // A collection that cannot be listed cannot be shown either.
      }
    }
    return false;
  }

  /** Whether a search ended before it had seen everything. */
  public boolean gaveUp() {
    return left < 0;
  }

  private static Collection<?> partsOf(Object value) {
    Collection<?> elements = elementsOf(value);
    return elements != null
        ? elements
        : FIELDS.get(value.getClass()).all().stream().map(field -> read(field, value)).toList();
  }

  private static @Nullable Object read(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException closed) {
      return null;
    }
  }

  /** What a container holds, a map's being its entries; null for any other value. */
  public static @Nullable Collection<?> elementsOf(Object value) {
    if (value instanceof Optional<?> optional) {
      return optional.stream().toList();
    }
    if (value instanceof AtomicReference<?> reference) {
      return Collections.singleton(reference.get());
    }
    if (value instanceof Map.Entry<?, ?> entry) {
      return Arrays.asList(entry.getKey(), entry.getValue());
    }
    if (value instanceof Map<?, ?> map) {
      return map.entrySet();
    }
    if (value instanceof Multimap<?, ?> multimap) {
      return multimap.entries();
    }
    return value instanceof Object[] array
        ? Arrays.asList(array)
        : value instanceof Collection<?> some ? some : null;
  }

  private static Stream<Field> declaredBy(Class<?> type) {
    return Arrays.stream(type.getDeclaredFields())
        .filter(field -> !Modifier.isStatic(field.getModifiers()));
  }

  private static boolean isSecret(Field field) {
    return field.isAnnotationPresent(Secret.class) || isInlinedSecret(field);
  }

  /**
   * Kotlin replaces a value class by its one field. Only the owner's metadata still names that
   * class, and the property's getter has a hash in its name.
   */
  private static boolean isInlinedSecret(Field field) {
    Class<?> owner = field.getDeclaringClass();
    return namedInKotlinMetadata(owner)
            .filter(type -> hasMethod(type, "box-impl"))
            .flatMap(Secrets::declaredBy)
            .anyMatch(
                inner ->
                    inner.isAnnotationPresent(Secret.class) && inner.getType() == field.getType())
        && !hasMethod(owner, "get" + field.getName());
  }

  private static boolean hasMethod(Class<?> type, String name) {
    return Arrays.stream(type.getDeclaredMethods())
        .anyMatch(method -> Ascii.equalsIgnoreCase(method.getName(), name));
  }

  private static Stream<Class<?>> namedInKotlinMetadata(Class<?> owner) {
    for (Annotation annotation : owner.getDeclaredAnnotations()) {
      if (annotation.annotationType().getName().equals("kotlin.Metadata")) {
        try {
          return Stream.of(
                  (String[]) annotation.annotationType().getMethod("d2").invoke(annotation))
              .filter(text -> text.startsWith("L") && text.endsWith(";"))
              .map(text -> text.substring(1, text.length() - 1).replace('/', '.'))
              .flatMap(name -> Classes.find(name, owner.getClassLoader()).stream());
        } catch (ReflectiveOperationException e) {
          throw new LinkageError("Kotlin's metadata has no strings.", e);
        }
      }
    }
    return Stream.empty();
  }
}

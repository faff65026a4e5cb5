package dev.siding.internal.json;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Knows Kotlin's classes by the shapes that its compiler gives them, without its libraries. */
final class KotlinClasses {
  /** A value class among the properties adds a hash to the name. */
  private static final Pattern COMPONENT = Pattern.compile("component\\d+(-.*)?");

  private KotlinClasses() {}

  static boolean isKotlin(Class<?> type) {
    return Arrays.stream(type.getDeclaredAnnotations())
        .anyMatch(annotation -> annotation.annotationType().getName().equals("kotlin.Metadata"));
  }

  /** The field that holds an {@code object}, or a {@code companion object}. */
  static Optional<Field> singleton(Class<?> type) {
    if (!isKotlin(type)) {
      return Optional.empty();
    }
    return constant(type, "INSTANCE", type)
        .or(
            () ->
                Optional.ofNullable(type.getDeclaringClass())
                    .flatMap(outer -> constant(outer, type.getSimpleName(), type)))
        // An ordinary class with a companion may keep a constant of that name, too.
        .filter(field -> Arrays.stream(type.getDeclaredFields()).allMatch(KotlinClasses::isStatic))
        .filter(Field::trySetAccessible);
  }

  private static Optional<Field> constant(Class<?> owner, String name, Class<?> type) {
    return Arrays.stream(owner.getDeclaredFields())
        .filter(field -> isStatic(field) && field.getName().equals(name) && field.getType() == type)
        .findFirst();
  }

  /**
   * The fields that a data class's primary constructor sets, if it is this one and all of them are
   * stored. They are the class's first, one for each componentN().
   */
  static List<Field> setBy(Constructor<?> constructor) {
    Class<?> type = constructor.getDeclaringClass();
    if (type.isRecord() || !isKotlin(type)) {
      return List.of();
    }
    long components =
        Arrays.stream(type.getDeclaredMethods())
            .filter(
                method -> !method.isSynthetic() && COMPONENT.matcher(method.getName()).matches())
            .count();
    List<Field> fields =
        Arrays.stream(type.getDeclaredFields())
            .filter(field -> !isStatic(field))
            .limit(components)
            .toList();
    boolean fits =
        fields.stream().noneMatch(field -> Modifier.isTransient(field.getModifiers()))
            && Arrays.equals(
                fields.stream().map(Field::getType).toArray(), constructor.getParameterTypes());
    return fits ? fields : List.of();
  }

  /** Whether this is the field behind a {@code by lazy} property. */
  static boolean isLazy(Member member) {
    return member instanceof Field field
        && !isStatic(field)
        && field.getName().endsWith("$delegate")
        && field.getType().getName().equals("kotlin.Lazy");
  }

  private static boolean isStatic(Field field) {
    return Modifier.isStatic(field.getModifiers());
  }
}

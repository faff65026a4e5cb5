package dev.siding.internal.json;

import com.google.common.collect.ImmutableSet;
import dev.siding.Job;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A record whose components JSON always gives back exactly. Only its own constructor and accessors
 * could change it, so calling those replaces reading its JSON, at a tenth of the cost.
 */
record SimpleRecord(Constructor<?> constructor, List<Method> accessors) {
  private static final ImmutableSet<Class<?>> EXACT =
      ImmutableSet.of(
          String.class, Integer.class, Long.class, Boolean.class, UUID.class, Instant.class);

  static final ClassValue<Optional<SimpleRecord>> OF =
      new ClassValue<>() {
        @Override
        protected Optional<SimpleRecord> computeValue(Class<?> type) {
          return type.isRecord() ? examine(type) : Optional.empty();
        }
      };

  private static Optional<SimpleRecord> examine(Class<?> type) {
    List<RecordComponent> components = List.of(type.getRecordComponents());
    Constructor<?>[] constructors = type.getDeclaredConstructors();
    List<Method> accessors = components.stream().map(RecordComponent::getAccessor).toList();
    boolean simple =
        components.stream()
                .allMatch(part -> part.getType().isPrimitive() || EXACT.contains(part.getType()))
            && List.of(type.getInterfaces()).equals(List.of(Job.class))
            && constructors.length == 1
            && Stream.<AnnotatedElement[]>of(
                    new Class<?>[] {type},
                    constructors,
                    constructors[0].getParameters(),
                    type.getDeclaredMethods(),
                    type.getDeclaredFields())
                .flatMap(Arrays::stream)
                .flatMap(element -> Arrays.stream(element.getAnnotations()))
                .map(Annotation::annotationType)
                .allMatch(
                    annotation -> annotation.getPackageName().equals(Job.class.getPackageName()))
            && constructors[0].trySetAccessible()
            && accessors.stream().allMatch(Method::trySetAccessible);
    return simple ? Optional.of(new SimpleRecord(constructors[0], accessors)) : Optional.empty();
  }

  /** What reading the record's JSON would give; null if only reading it can tell. */
  @Nullable Object rebuild(Object record) {
    Object[] values = new Object[accessors.size()];
    try {
      for (int i = 0; i < values.length; i++) {
        values[i] = accessors.get(i).invoke(record);
      }
      return constructor.newInstance(values);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }
}

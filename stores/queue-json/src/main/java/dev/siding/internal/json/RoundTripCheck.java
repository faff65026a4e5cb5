package dev.siding.internal.json;

import com.google.common.base.CharMatcher;
import dev.siding.internal.support.Classes;
import dev.siding.internal.support.Secrets;
import dev.siding.internal.support.Text;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a job with what came back from its JSON: the same types and values, all the way down.
 */
final class RoundTripCheck {
  /** Its message never shows a value, which may be a secret. */
  static final class Difference extends Exception {
    private static final long serialVersionUID = 1;

    private String path = "";
    private final String what;

    Difference(String what) {
      super(null, null, false, false);
      this.what = what;
    }

    @Override
    public String getMessage() {
      return (path.isEmpty()
              ? "it "
              : "the field " + Text.printable(CharMatcher.is('.').trimLeadingFrom(path)) + " ")
          + what;
    }
  }

  static final ClassValue<List<Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
              .flatMap(level -> Arrays.stream(level.getDeclaredFields()))
              .filter(
                  field ->
                      (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
                          || KotlinClasses.isLazy(field))
              .peek(Field::trySetAccessible)
              .toList();
        }
      };

  private RoundTripCheck() {}

  static void check(@Nullable Object pushed, @Nullable Object back) throws Difference {
    if (pushed == null || back == null) {
      if (pushed != back) {
        throw new Difference(
            "would come back "
                + (back == null ? "null" : "not null")
                + ". If it need not be stored, mark it transient.");
      }
      return;
    }
    if (pushed.getClass() != back.getClass() && !isEquivalentCollection(pushed, back)) {
      throw new Difference(
          "is a %s, but would come back as a %s. Declare it with its own type, or put @JsonTypeInfo on the declared one."
              .formatted(pushed.getClass().getTypeName(), back.getClass().getTypeName()));
    }
    if (pushed instanceof String || pushed instanceof Enum<?>) {
      expect(pushed.equals(back));
    } else if (pushed instanceof Optional<?> optional) {
      check(optional.orElse(null), ((Optional<?>) back).orElse(null));
    } else if (pushed instanceof Object[] array) {
      checkElements(Arrays.asList(array), Arrays.asList((Object[]) back));
    } else if (pushed instanceof Collection<?> collection) {
      checkElements(collection, (Collection<?>) back);
    } else if (pushed instanceof Map<?, ?> map) {
      checkEntries(map, (Map<?, ?>) back);
    } else if (pushed instanceof URL) {
      // Its equals() asks the name service.
      expect(pushed.toString().equals(back.toString()));
    } else if (pushed instanceof java.sql.Date && !pushed.equals(back)) {
      throw new Difference(
          "is a java.sql.Date with a time of day, which would be lost. Make it with Date.valueOf,"
              + " or use a LocalDate.");
    } else if (isLibrary(pushed.getClass())) {
      expect(Objects.deepEquals(pushed, back));
    }
    if (!isLibrary(pushed.getClass()) && !(pushed instanceof Enum<?>)) {
      checkFields(pushed, back);
    }
  }

  private static void expect(boolean same) throws Difference {
    if (!same) {
      throw new Difference(
          "would come back with another value. Give the job a simpler form of it.");
    }
  }

  static boolean isLibrary(Class<?> type) {
    return Classes.isJdk(type)
        || type.getName().startsWith("com.google.common.collect.")
        || type.getName().startsWith("kotlin.collections.");
  }

  /**
   * An ordinary list, set, map or deque may come back as another of its kind. One with rules of its
   * own may not.
   */
  private static boolean isEquivalentCollection(Object pushed, Object back) {
    if (pushed.getClass() == ArrayDeque.class) {
      return back instanceof Deque<?>;
    }
    boolean sameKind =
        pushed instanceof Map<?, ?>
            ? back instanceof Map<?, ?>
            : pushed instanceof Set<?>
                ? back instanceof Set<?>
                : pushed instanceof List<?> && back instanceof List<?>;
    boolean special =
        pushed instanceof SortedSet<?>
            || pushed instanceof SortedMap<?, ?>
            || pushed instanceof IdentityHashMap<?, ?>;
    return sameKind && !special && isLibrary(pushed.getClass());
  }

  private static void checkElements(Collection<?> pushed, Collection<?> back) throws Difference {
    expect(
        pushed.size() == back.size() && Objects.equals(comparatorOf(pushed), comparatorOf(back)));
    // A hash set's order follows from its capacity, so its elements are paired by equality.
    Map<Object, Object> unordered = null;
    if (back instanceof Set<?> && !(back instanceof LinkedHashSet<?>)) {
      unordered = new HashMap<>();
      for (Object element : back) {
        unordered.put(element, element);
      }
    }
    Iterator<?> others = back.iterator();
    int index = 0;
    for (Object element : pushed) {
      try {
        check(element, unordered == null ? others.next() : unordered.get(element));
      } catch (Difference difference) {
        throw at("[" + index + "]", difference);
      }
      index++;
    }
  }

  private static void checkEntries(Map<?, ?> pushed, Map<?, ?> back) throws Difference {
    expect(Objects.equals(comparatorOf(pushed), comparatorOf(back)));
    try {
      checkElements(
          new ArrayList<>(pushed.keySet()),
          back instanceof LinkedHashMap<?, ?>
              ? new ArrayList<>(back.keySet())
              : new HashSet<>(back.keySet()));
    } catch (Difference difference) {
      throw at(".keys", difference);
    }
    for (Map.Entry<?, ?> entry : pushed.entrySet()) {
      try {
        check(entry.getValue(), back.get(entry.getKey()));
      } catch (Difference difference) {
        throw at("[" + Text.describe(entry.getKey()) + "]", difference);
      }
    }
  }

  private static @Nullable Comparator<?> comparatorOf(Object container) {
    if (container instanceof SortedSet<?> set) {
      return set.comparator();
    }
    return container instanceof SortedMap<?, ?> map
        ? map.comparator()
        : container instanceof PriorityQueue<?> queue ? queue.comparator() : null;
  }

  private static void checkFields(Object pushed, Object back) throws Difference {
    boolean container = pushed instanceof Collection<?> || pushed instanceof Map<?, ?>;
    for (Field field : FIELDS.get(pushed.getClass())) {
      try {
        if (KotlinClasses.isLazy(field)) {
          if (field.get(back) == null) {
            throw new Difference(
                "is `by lazy`, and would be lost. Put it in a data class, or give the property a"
                    + " getter instead.");
          }
        } else if (!container || !isLibrary(field.getDeclaringClass())) {
          check(field.get(pushed), field.get(back));
        }
      } catch (IllegalAccessException e) {
        throw at(
            "." + field.getName(),
            new Difference(
                "is closed to reflection. Open its package, or give the job a simpler value."));
      } catch (Difference difference) {
        if (Secrets.fieldsOf(pushed.getClass()).contains(field)) {
          // The rest of the path may have a map's key.
          difference.path = "";
        }
        throw at("." + field.getName(), difference);
      }
    }
  }

  private static Difference at(String step, Difference difference) {
    difference.path = step + difference.path;
    return difference;
  }
}

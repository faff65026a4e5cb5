package dev.siding.internal.json;

import dev.siding.PushException;
import dev.siding.internal.support.Classes;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The classes of stored jobs, by the names that rows give them. */
final class JobClasses {
  private static final int MOST_MISSES_KEPT = 1000;

  private final ClassLoader loader = Classes.loader();
  private final Map<String, String> aliases;
  private final Map<String, Optional<Class<?>>> byName = new ConcurrentHashMap<>();

  JobClasses(Map<String, String> aliases) {
    this.aliases = aliases;
  }

  /** Refuses a class that another process could not make again from its name. */
  void checkStorable(Class<?> type) {
    Optional<Class<?>> known = byName.get(type.getName());
    if (known != null && known.isPresent() && known.get() == type) {
      return;
    }
    boolean inner = type.getEnclosingClass() != null && !Modifier.isStatic(type.getModifiers());
    if (type.isHidden()
        || type.isSynthetic()
        || type.isAnonymousClass()
        || inner
        || java.lang.reflect.Proxy.isProxyClass(type)) {
      throw new PushException(
          "A lambda, an anonymous class or an inner class cannot be stored, and %s is one. Write a record instead: record MyJob(%s) implements Job { public void run() { ... } }"
              .formatted(type.getName(), components(type)));
    }
    byName.put(type.getName(), Optional.of(type));
  }

  /** What the class has captured, as a record would declare it. */
  private static String components(Class<?> type) {
    return Arrays.stream(type.getDeclaredFields())
        .filter(
            field ->
                !Modifier.isStatic(field.getModifiers()) && !field.getName().startsWith("this$"))
        .map(
            field ->
                field.getType().getSimpleName()
                    + " "
                    + field.getName().replace("val$", "").replace("$", ""))
        .collect(Collectors.joining(", "));
  }

  /** Does not initialise the class, since a row may name any. */
  Optional<Class<?>> find(String name) {
    Optional<Class<?>> known = byName.get(name);
    if (known != null) {
      return known;
    }
    Optional<Class<?>> found =
        Classes.find(name, loader)
            .or(() -> Optional.ofNullable(aliasOf(name)).flatMap(now -> Classes.find(now, loader)));
    if (found.isPresent() || byName.size() < MOST_MISSES_KEPT) {
      byName.putIfAbsent(name, found);
    }
    return found;
  }

  private @Nullable String aliasOf(String name) {
    return aliases.get(name.replace('$', '.'));
  }
}

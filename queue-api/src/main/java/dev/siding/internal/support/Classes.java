package dev.siding.internal.support;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;

/** Finds the application's classes by name. */
public final class Classes {
  private Classes() {}

  public static ClassLoader loader() {
    return requireNonNullElse(
        Thread.currentThread().getContextClassLoader(), Classes.class.getClassLoader());
  }

  public static boolean isJdk(Class<?> type) {
    return type.getClassLoader() == null
        || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
  }

  public static Optional<Class<?>> find(String name) {
    return find(name, loader());
  }

  /** Takes a nested class as Java source writes it, too. Does not initialise the class. */
  public static Optional<Class<?>> find(String name, ClassLoader loader) {
    try {
      return Optional.of(Class.forName(name, false, loader));
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      int dot = name.lastIndexOf('.');
      return dot < 0
          ? Optional.empty()
          : find(name.substring(0, dot) + '$' + name.substring(dot + 1), loader);
    }
  }
}

package dev.siding.internal.support;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.NOPLogger;

/**
 * Siding's log. Warnings and errors go to standard error when the application has no SLF4J
 * provider.
 */
public final class Log {
  private static final Logger LOGGER = LoggerFactory.getLogger("dev.siding");

  private Log() {}

  /** Has SLF4J set itself up on this thread, before several workers race to, which it warns of. */
  public static void start() {
    LOGGER.trace("Siding is starting.");
  }

  public static void info(String message) {
    LOGGER.info(message);
  }

  public static void warn(String message) {
    warn(message, null);
  }

  public static void warn(String message, @Nullable Throwable error) {
    write(LOGGER::warn, message, error);
  }

  public static void error(String message, @Nullable Throwable error) {
    write(LOGGER::error, message, error);
  }

  /** A warning that also goes to standard error, for whoever waits for this process to end. */
  public static void urgent(String message) {
    log(LOGGER::warn, message, null);
    print(message);
  }

  private static void write(
      BiConsumer<String, Throwable> level, String message, @Nullable Throwable error) {
    // Logging that another shutdown hook has stopped drops messages silently.
    if (!log(level, message, error) || Exit.isJvmExiting()) {
      print(error == null ? message : message + System.lineSeparator() + Text.stackTrace(error));
    }
  }

  @CanIgnoreReturnValue
  private static boolean log(
      BiConsumer<String, Throwable> level, String message, @Nullable Throwable error) {
    try {
      level.accept(message, error);
      return !(LOGGER instanceof NOPLogger);
    } catch (Throwable unloggable) {
      // A logger calls the error's own methods, which may throw. Standard error still works.
      return false;
    }
  }

  private static void print(String message) {
    System.err.println("Siding: " + message);
  }
}

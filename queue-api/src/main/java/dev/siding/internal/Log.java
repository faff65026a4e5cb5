package dev.siding.internal;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.NOPLogger;

/** Siding's log. Trouble goes to standard error when the application has no SLF4J provider. */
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

  /** For what must be seen while the JVM exits, when logging may have stopped. */
  public static void urgent(String message) {
    System.err.println("Siding: " + message);
  }

  private static void write(
      BiConsumer<String, Throwable> level, String message, @Nullable Throwable error) {
    try {
      if (!(LOGGER instanceof NOPLogger)) {
        level.accept(message, error);
        // Logging that another shutdown hook has stopped drops messages without a sign.
        if (!ShutdownHook.isJvmExiting()) {
          return;
        }
      }
    } catch (Throwable unloggable) {
      // A logger calls the error's own methods, which may throw. Standard error still works.
    }
    urgent(error == null ? message : message + System.lineSeparator() + Text.stackTrace(error));
  }
}

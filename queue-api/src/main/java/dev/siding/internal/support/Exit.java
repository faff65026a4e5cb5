package dev.siding.internal.support;

import java.util.Arrays;

/** A thread inside System.exit never comes back, so a shutdown hook must not wait for it. */
public final class Exit {
  private static final Thread NEVER_ADDED = new Thread(null, () -> {}, "siding-probe", 0, false);

  private Exit() {}

  /** The JDK tells this only by refusing to change its hooks. */
  public static boolean isJvmExiting() {
    try {
      Runtime.getRuntime().removeShutdownHook(NEVER_ADDED);
      return false;
    } catch (IllegalStateException exiting) {
      return true;
    }
  }

  public static boolean isInside(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .anyMatch(
            frame ->
                frame.getClassName().equals("java.lang.Runtime")
                    && frame.getMethodName().equals("exit"));
  }
}

package dev.siding.internal.support;

import java.util.Arrays;

/** A thread inside System.exit never comes back, so a shutdown hook must not wait for it. */
public final class Exit {
  private Exit() {}

  public static boolean isInside(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .anyMatch(
            frame ->
                frame.getClassName().equals("java.lang.Runtime")
                    && frame.getMethodName().equals("exit"));
  }
}

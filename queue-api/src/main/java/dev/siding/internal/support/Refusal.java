package dev.siding.internal.support;

/** How a backend says that it lacks a feature. */
public final class Refusal {
  private Refusal() {}

  public static UnsupportedOperationException of(Object backend, String feature) {
    return new UnsupportedOperationException(
        "The backend %s does not support %s. Leave that out, or choose another siding.backend."
            .formatted(backend.getClass().getName(), feature));
  }
}

package dev.siding.spi;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The objects that jobs may ask for, by type. */
public final class Services {
  private final Map<Class<?>, Object> byType = new ConcurrentHashMap<>();

  /** Adds or replaces the service of a type. */
  public <T> void put(Class<T> type, T service) {
    byType.put(requireNonNull(type, "type"), requireNonNull(service, "service"));
  }

  /**
   * The service that was put for this type, or else the host's.
   *
   * @throws IllegalStateException if there is none
   */
  public <T> T get(Class<T> type) {
    Object given = byType.get(type);
    Object service = given != null ? given : host().service(type);
    if (service == null) {
      throw new IllegalStateException(
          "The queue has no service of type %s; it has %s. Add one with service(%s.class, ...) where the queue is made."
              .formatted(
                  type.getName(),
                  byType.isEmpty()
                      ? "none"
                      : byType.keySet().stream().map(Class::getName).sorted().toList(),
                  type.getSimpleName()));
    }
    return type.cast(service);
  }

  /** A copy that later changes do not reach. */
  public Services copy() {
    Services copy = new Services();
    copy.byType.putAll(byType);
    return copy;
  }

  /** The service of that type, or {@link HostIntegration#NONE}. */
  public HostIntegration host() {
    return (HostIntegration) byType.getOrDefault(HostIntegration.class, HostIntegration.NONE);
  }

  /** Whether there is no service but the host. */
  public boolean isEmpty() {
    return byType.keySet().stream().allMatch(HostIntegration.class::equals);
  }
}

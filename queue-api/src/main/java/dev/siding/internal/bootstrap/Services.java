package dev.siding.internal.bootstrap;

import static java.util.Objects.requireNonNull;

import dev.siding.spi.HostIntegration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The objects that jobs may ask for, by type. */
public final class Services {
  private final Map<Class<?>, Object> byType = new ConcurrentHashMap<>();

  public <T> void put(Class<T> type, T service) {
    byType.put(requireNonNull(type, "type"), requireNonNull(service, "service"));
  }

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

  public Services copy() {
    Services copy = new Services();
    copy.byType.putAll(byType);
    return copy;
  }

  public HostIntegration host() {
    return (HostIntegration) byType.getOrDefault(HostIntegration.class, HostIntegration.NONE);
  }

  boolean isEmpty() {
    return byType.keySet().stream().allMatch(HostIntegration.class::equals);
  }
}

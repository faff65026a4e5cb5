package dev.siding.internal.json;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.DatabindContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.jsontype.impl.TypeIdResolverBase;
import com.fasterxml.jackson.databind.type.TypeFactory;
import java.io.Closeable;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Names a subtype by the end of its class's name, as code beside the declared type would: Circle,
 * or Order.Cancelled. So the name survives a move of them all, and is not taken for a namesake that
 * a deploy adds. A stored name that fits two subtypes is read as neither.
 */
@SuppressWarnings("serial") // Never serialised.
final class SubtypeNames extends TypeIdResolverBase {
  private final List<NamedType> subtypes;
  private final Map<Class<?>, String> names = new ConcurrentHashMap<>();

  SubtypeNames(JavaType declared, TypeFactory types, Collection<NamedType> subtypes) {
    super(declared, types);
    this.subtypes =
        subtypes.stream()
            .filter(subtype -> subtype.hasName() || hasValues(subtype.getType()))
            .toList();
  }

  private static boolean hasValues(Class<?> type) {
    return type.isEnum() || !Modifier.isAbstract(type.getModifiers());
  }

  @Override
  public JsonTypeInfo.Id getMechanism() {
    return JsonTypeInfo.Id.SIMPLE_NAME;
  }

  @Override
  public String idFromValue(Object value) {
    return idFromValueAndType(value, value.getClass());
  }

  @Override
  public String idFromValueAndType(@Nullable Object value, Class<?> type) {
    return names.computeIfAbsent(
        value instanceof Enum<?> constant ? constant.getDeclaringClass() : type, this::nameOf);
  }

  private String nameOf(Class<?> type) {
    for (NamedType subtype : subtypes) {
      if (subtype.getType() == type && subtype.hasName()) {
        return subtype.getName();
      }
    }
    String path = pathOf(type);
    String declared = pathOf(_baseType.getRawClass()) + ".";
    int start = path.lastIndexOf('.') + 1;
    int packageEnd = type.getPackageName().isEmpty() ? 0 : type.getPackageName().length() + 1;
    while (start > 0
        && ((start > packageEnd && !declared.startsWith(path.substring(0, start)))
            || find(path.substring(start)).stream().anyMatch(other -> other != type))) {
      start = path.lastIndexOf('.', start - 2) + 1;
    }
    return path.substring(start);
  }

  @Override
  public @Nullable JavaType typeFromId(DatabindContext context, String name)
      throws JsonMappingException {
    List<Class<?>> found = find(name);
    if (found.size() > 1) {
      throw new JsonMappingException(
          (Closeable) null,
          "several subtypes are named %s. Put @JsonTypeName(\"%s\") on the one that is meant, of %s"
              .formatted(
                  name,
                  name,
                  found.stream().map(this::nameOf).collect(Collectors.joining(" and "))));
    }
    return found.isEmpty() ? null : context.constructType(found.get(0));
  }

  /** A name that the user gave comes first, and the class's name of a subtype with one, last. */
  private List<Class<?>> find(String name) {
    List<Predicate<NamedType>> matchers =
        List.of(
            subtype -> name.equals(subtype.getName()),
            subtype ->
                endsIn(subtype.hasName() ? oldPathOf(subtype) : pathOf(subtype.getType()), name),
            subtype -> endsIn(pathOf(subtype.getType()), name));
    return matchers.stream()
        .map(
            matcher ->
                subtypes.stream()
                    .filter(matcher)
                    .<Class<?>>map(NamedType::getType)
                    .distinct()
                    .toList())
        .filter(found -> !found.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  private static boolean endsIn(String path, String name) {
    return path.equals(name) || path.endsWith("." + name);
  }

  private static String pathOf(Class<?> type) {
    return type.getName().replace('$', '.');
  }

  /** What the path was, if the given name is the class's old one. */
  private static String oldPathOf(NamedType subtype) {
    String path = pathOf(subtype.getType());
    return path.substring(0, path.lastIndexOf('.') + 1) + subtype.getName();
  }
}

package dev.siding.internal.spring;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.google.common.collect.Sets;
import dev.siding.internal.support.Classes;
import dev.siding.internal.support.Secrets;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.stereotype.Component;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the context's beans among a job's values. */
final class Beans {
  /** {@code path} names the fields that lead to it. */
  record Found(String path, Object bean) {}

  /** {@code fields} are those that are stored and could lead to a bean. */
  private record Type(boolean isComponent, List<String> beanNames, List<Field> fields) {}

  /** A store refuses a job that is over 200 deep, and a map and its entry count as two here. */
  private static final int DEEPEST = 400;

  private final ConfigurableListableBeanFactory factory;
  private final Map<Class<?>, Type> types = new ConcurrentHashMap<>();

  Beans(ConfigurableListableBeanFactory factory) {
    this.factory = factory;
  }

  /** Whether this very object is a bean, or what a bean's proxy stands for. */
  @SuppressWarnings("ReferenceEquality") // An equal value is no bean.
  boolean contains(Object value) {
    if (AopUtils.isAopProxy(value)) {
      return true;
    }
    for (String name : typeOf(value.getClass()).beanNames()) {
      Object bean = factory.containsSingleton(name) ? factory.getBean(name) : null;
      if (bean != null && (bean == value || AopProxyUtils.getSingletonTarget(bean) == value)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the factory makes beans of this very class, in any scope. */
  boolean defines(Class<?> type) {
    return typeOf(type).beanNames().stream()
        .map(name -> factory.getType(name, false))
        .anyMatch(made -> made != null && ClassUtils.getUserClass(made) == type);
  }

  boolean mayBeIn(Class<?> type) {
    return !typeOf(type).fields().isEmpty();
  }

  @Nullable Found findIn(Object job) {
    return inFields(job, Sets.newIdentityHashSet(), 0);
  }

  private @Nullable Found inFields(Object owner, Set<Object> seen, int depth) {
    for (Field field : typeOf(owner.getClass()).fields()) {
      Found found = in(ReflectionUtils.getField(field, owner), seen, depth + 1);
      if (found != null) {
        String rest = found.path().isEmpty() ? "" : "." + found.path();
        return new Found(field.getName() + rest, found.bean());
      }
    }
    return null;
  }

  private @Nullable Found in(@Nullable Object value, Set<Object> seen, int depth) {
    if (value == null || value instanceof Enum<?> || depth > DEEPEST) {
      return null;
    }
    Collection<?> elements = Secrets.elementsOf(value);
    boolean mayBeBean = mayBeBean(value.getClass(), elements != null);
    if ((elements == null && !mayBeBean) || !seen.add(value)) {
      return null;
    }
    // The factory does not know its prototypes by sight.
    if (mayBeBean && (contains(value) || typeOf(value.getClass()).isComponent())) {
      return new Found("", value);
    }
    if (elements == null) {
      return Classes.isJdk(value.getClass()) ? null : inFields(value, seen, depth);
    }
    for (Object element : elements) {
      Found found = in(element, seen, depth + 1);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  /** A copy of a constant, such as a Duration or an empty list, is as good as the bean. */
  private static boolean mayBeBean(Class<?> type, boolean hasElements) {
    boolean isPublic = Modifier.isPublic(type.getModifiers());
    return Classes.isJdk(type)
        ? isPublic
            && !Modifier.isFinal(type.getModifiers())
            && type.getName().startsWith("java.util.")
        : isPublic || !hasElements;
  }

  private Type typeOf(Class<?> type) {
    Type known = types.get(type);
    if (known == null) {
      // Not in computeIfAbsent, since the factory takes locks of its own.
      List<Field> fields = new ArrayList<>();
      ReflectionUtils.doWithFields(type, fields::add, Beans::mayLeadToBean);
      known =
          new Type(
              AnnotatedElementUtils.hasAnnotation(type, Component.class),
              List.of(factory.getBeanNamesForType(type, true, false)),
              fields);
      types.put(type, known);
    }
    return known;
  }

  private static boolean mayLeadToBean(Field field) {
    Class<?> type = field.getType();
    boolean plainValue =
        Classes.isJdk(type)
            && Modifier.isFinal(type.getModifiers())
            && type != Optional.class
            && !Object[].class.isAssignableFrom(type);
    return !plainValue
        && !type.isEnum()
        && (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
        && !field.isSynthetic()
        && !field.isAnnotationPresent(JsonIgnore.class)
        && field.trySetAccessible();
  }
}

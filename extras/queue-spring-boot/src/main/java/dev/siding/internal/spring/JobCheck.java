package dev.siding.internal.spring;

import com.google.common.base.Defaults;
import com.google.common.collect.ImmutableSet;
import dev.siding.Job;
import dev.siding.PushException;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.core.env.Environment;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** Refuses a job that is written as if Spring would make it, since it would run and be wrong. */
final class JobCheck {
  /** Those that work only through a bean's proxy. */
  private static final ImmutableSet<String> PROXIED =
      ImmutableSet.of(
          "org.springframework.transaction.annotation.Transactional",
          "jakarta.transaction.Transactional",
          "org.springframework.cache.annotation.CacheEvict",
          "org.springframework.cache.annotation.CachePut",
          "org.springframework.cache.annotation.Caching",
          "org.springframework.security.access.annotation.Secured",
          "org.springframework.security.access.prepost.PreAuthorize",
          "jakarta.annotation.security.RolesAllowed");

  private static final ImmutableSet<String> INJECTED =
      ImmutableSet.of(
          "org.springframework.beans.factory.annotation.Autowired",
          "org.springframework.beans.factory.annotation.Value",
          "jakarta.inject.Inject",
          "jakarta.annotation.Resource",
          "jakarta.persistence.PersistenceContext",
          "jakarta.persistence.PersistenceUnit");

  private final Beans beans;
  private final boolean copiesJobs;
  private final Map<Class<?>, List<Consumer<Job>>> checks = new ConcurrentHashMap<>();

  /** {@code copiesJobs} is whether what runs is read from JSON, and not the object pushed. */
  JobCheck(ConfigurableListableBeanFactory factory, boolean copiesJobs) {
    this.beans = new Beans(factory);
    this.copiesJobs = copiesJobs;
  }

  void check(Job job) {
    List<Consumer<Job>> known = checks.get(job.getClass());
    if (known == null) {
      known = checksFor(job);
      checks.put(job.getClass(), known);
    }
    for (Consumer<Job> check : known) {
      check.accept(job);
    }
  }

  /** Mostly none, so that an ordinary push pays for one look-up. */
  private List<Consumer<Job>> checksFor(Job sample) {
    Class<?> type = sample.getClass();
    List<Consumer<Job>> all = new ArrayList<>();
    if (type.isHidden()) {
      return all;
    }
    if (AopUtils.isAopProxy(sample)) {
      if (copiesJobs) {
        all.add(
            job -> {
              throw refusal(
                  job,
                  "it is a bean, and a stored job runs as a copy. Push a plain job that calls it",
                  AopUtils.getTargetClass(job));
            });
      }
      return all;
    }
    find(PROXIED, type).ifPresent(name -> all.add(job -> refuseProxied(job, name + " on it")));
    for (Method method : ReflectionUtils.getUniqueDeclaredMethods(type)) {
      boolean isRun = method.getName().equals("run") && method.getParameterCount() == 0;
      String where = " on " + method.getName() + "()";
      find(PROXIED, method)
          .ifPresent(
              name ->
                  all.add(
                      job -> {
                        // A bean's other methods may be for those who call it through its proxy.
                        if (isRun || !beans.contains(job)) {
                          refuseProxied(job, name + where);
                        }
                      }));
      if (method.getParameterCount() > 0) {
        find(INJECTED, method).ifPresent(name -> all.add(setterCheck(type, method, name + where)));
      }
    }
    ReflectionUtils.doWithFields(
        type,
        field ->
            find(INJECTED, field)
                .ifPresent(name -> all.add(job -> checkInjected(job, field, name))),
        field -> !Modifier.isStatic(field.getModifiers()));
    if (copiesJobs && beans.mayBeIn(type)) {
      all.add(this::checkHoldsNoBean);
    }
    return all;
  }

  private static Optional<String> find(ImmutableSet<String> annotations, AnnotatedElement element) {
    return MergedAnnotations.from(element, SearchStrategy.TYPE_HIERARCHY).stream()
        .map(MergedAnnotation::getType)
        .filter(type -> annotations.contains(type.getName()))
        .map(type -> "@" + type.getSimpleName())
        .findFirst();
  }

  private static void refuseProxied(Job job, String annotation) {
    throw refusal(
        job,
        "Spring does not wrap a job, so "
            + annotation
            + " would be ignored. Move it with that work to a bean, and call the bean",
        "YourBean");
  }

  private void checkInjected(Job job, Field field, String annotation) {
    if (!field.trySetAccessible()) {
      return;
    }
    // Spring may have given a zero too.
    boolean maybeSet =
        field.getType().isPrimitive()
            && (field.getDeclaringClass().isRecord() || beans.defines(job.getClass()));
    if (isDropped(field) || !(isSet(field, job) || maybeSet || beans.contains(job))) {
      throw notInjected(job, annotation + " on its field " + field.getName(), field.getType());
    }
  }

  /** Only the field that a setter is named after can show whether it was called. */
  private Consumer<Job> setterCheck(Class<?> type, Method setter, String annotation) {
    Field named =
        ReflectionUtils.findField(
            type, StringUtils.uncapitalize(setter.getName().replaceFirst("^set", "")));
    Optional<Field> field = Optional.ofNullable(named).filter(Field::trySetAccessible);
    boolean defined = beans.defines(type);
    return job -> {
      if (field.filter(this::isDropped).isPresent()
          || !(defined
              || field.filter(one -> isSet(one, job)).isPresent()
              || beans.contains(job))) {
        throw notInjected(job, annotation, setter.getParameterTypes()[0]);
      }
    };
  }

  private static boolean isSet(Field field, Job job) {
    Object value = ReflectionUtils.getField(field, job);
    return value != null && !value.equals(Defaults.defaultValue(field.getType()));
  }

  private boolean isDropped(Field field) {
    return copiesJobs && Modifier.isTransient(field.getModifiers());
  }

  private static PushException notInjected(Job job, String annotation, Class<?> type) {
    return refusal(
        job,
        "Spring does not fill in a job, so "
            + annotation
            + " would be ignored. Ask for what it needs",
        annotation.startsWith("@Value") ? Environment.class : type);
  }

  private void checkHoldsNoBean(Job job) {
    Beans.Found found = beans.findIn(job);
    if (found != null) {
      throw refusal(
          job,
          "its field "
              + found.path()
              + " holds a bean, and the job would run against a copy of it. Remove the field, and"
              + " ask for the bean",
          typeToAskFor(found.bean()));
    }
  }

  private static Class<?> typeToAskFor(Object bean) {
    return AopUtils.isJdkDynamicProxy(bean)
        ? bean.getClass().getInterfaces()[0]
        : AopUtils.getTargetClass(bean);
  }

  private static PushException refusal(Job job, String why, Class<?> service) {
    return refusal(job, why, service.getSimpleName());
  }

  private static PushException refusal(Job job, String why, String service) {
    return new PushException(
        "%s cannot be pushed: %s in run(), with JobContext.current().service(%s.class)."
            .formatted(AopUtils.getTargetClass(job).getName(), why, service));
  }
}

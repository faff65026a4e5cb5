package dev.siding.test;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Queue;
import dev.siding.inline.InlineQueue;
import dev.siding.inline.TestQueue;
import dev.siding.internal.bootstrap.SharedQueue;
import dev.siding.internal.support.SystemClock;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestInstanceFactoryContext;
import org.junit.jupiter.api.extension.TestInstancePreConstructCallback;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;

/** What {@link SidingTest} does. It is not public, because it relies on that annotation's lock. */
final class QueueExtension
    implements TestInstancePreConstructCallback, BeforeEachCallback, ParameterResolver {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(QueueExtension.class);

  /** JUnit closes it when the test is over, even if its constructor threw. */
  @SuppressWarnings("deprecation") // Before 5.13, JUnit closes only a CloseableResource.
  private record StandIn(Queue queue, @Nullable Queue replaced)
      implements AutoCloseable, ExtensionContext.Store.CloseableResource {
    @Override
    public void close() {
      SharedQueue.swap(replaced);
      queue.close();
    }
  }

  @Override
  public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
    return ExtensionContextScope.TEST_METHOD;
  }

  /** A field's initialiser may ask for the shared queue. */
  @Override
  public void preConstructTestInstance(
      TestInstanceFactoryContext factory, ExtensionContext context) {
    if (context.getTestMethod().isPresent()) {
      queueOf(context);
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    queueOf(context);
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == Queue.class || type == TestQueue.class || type == InlineQueue.class;
  }

  @Override
  public Queue resolveParameter(ParameterContext parameter, ExtensionContext context) {
    if (context.getTestMethod().isEmpty()) {
      throw new ParameterResolutionException(
          "Each test has its own queue, but %s serves many tests. Take the queue in a @BeforeEach method, or in the test."
              .formatted(parameter.getDeclaringExecutable().getName()));
    }
    return queueOf(context);
  }

  @CanIgnoreReturnValue
  private static Queue queueOf(ExtensionContext test) {
    ExtensionContext.Store store = test.getStore(NAMESPACE);
    StandIn standIn = store.get(StandIn.class, StandIn.class);
    if (standIn == null) {
      Queue queue = open(test);
      standIn = new StandIn(queue, SharedQueue.swap(queue));
      store.put(StandIn.class, standIn);
    }
    return standIn.queue();
  }

  private static Queue open(ExtensionContext test) {
    SidingTest annotation =
        outwards(test)
            .flatMap(
                context ->
                    AnnotationSupport.findAnnotation(context.getElement(), SidingTest.class)
                        .stream())
            .findFirst()
            .orElseThrow();
    Set<Class<?>> asked = parameterTypes(test);
    if (!asked.contains(InlineQueue.class)) {
      return testQueue(annotation);
    }
    if (asked.contains(TestQueue.class)) {
      throw new ExtensionConfigurationException(
          "A test has one queue, but this one asks for a TestQueue and an InlineQueue. Declare"
              + " the parameter as Queue where either will do.");
    }
    if (annotation.runEachJobTwice()
        || annotation.retryFailures()
        || !annotation.start().isEmpty()) {
      throw new ExtensionConfigurationException(
          "runEachJobTwice, retryFailures and start need a TestQueue, but this test asks for an"
              + " InlineQueue. Give the test a plain @SidingTest of its own.");
    }
    return new InlineQueue();
  }

  private static TestQueue testQueue(SidingTest annotation) {
    TestQueue queue =
        new TestQueue(annotation.start().isEmpty() ? SystemClock.now() : start(annotation));
    if (annotation.runEachJobTwice()) {
      queue.runEachJobTwice();
    }
    if (annotation.retryFailures()) {
      queue.retryFailures();
    }
    return queue;
  }

  private static Instant start(SidingTest annotation) {
    try {
      return Instant.parse(annotation.start());
    } catch (DateTimeException e) {
      throw new ExtensionConfigurationException(
          "@SidingTest's start is \"%s\". Write a time such as 2030-01-01T00:00:00Z."
              .formatted(annotation.start()),
          e);
    }
  }

  /** The first to ask for the queue may not be the one that says which kind it is. */
  private static Set<Class<?>> parameterTypes(ExtensionContext test) {
    List<java.lang.reflect.Executable> askers = new ArrayList<>();
    askers.add(test.getRequiredTestMethod());
    for (Class<?> type : outwards(test).flatMap(each -> each.getTestClass().stream()).toList()) {
      askers.addAll(List.of(type.getDeclaredConstructors()));
      for (var phase : List.of(BeforeEach.class, AfterEach.class)) {
        askers.addAll(
            AnnotationSupport.findAnnotatedMethods(type, phase, HierarchyTraversalMode.TOP_DOWN));
      }
    }
    return askers.stream()
        .flatMap(asker -> Stream.of(asker.getParameterTypes()))
        .collect(Collectors.toSet());
  }

  private static Stream<ExtensionContext> outwards(ExtensionContext context) {
    return Stream.concat(
        Stream.of(context), context.getParent().stream().flatMap(QueueExtension::outwards));
  }
}

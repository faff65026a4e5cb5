package dev.siding.test;

import com.google.common.collect.Iterables;
import dev.siding.test.QueueContract.Feature;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** Gives each case its {@link Scenario}, and runs the checks that go with every case. */
final class ContractExtension implements ParameterResolver, InvocationInterceptor {
  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Scenario.class;
  }

  @Override
  public Scenario resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return new Scenario((QueueContract) context.getRequiredTestInstance());
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context)
      throws Throwable {
    // A subclass may have tests of its own.
    if (!(Iterables.getFirst(call.getArguments(), null) instanceof Scenario scenario)) {
      invocation.proceed();
      return;
    }
    try (scenario) {
      Method method = call.getExecutable();
      List<Feature> lacking =
          Stream.<AnnotatedElement>of(method.getDeclaringClass(), method)
              .flatMap(element -> Stream.ofNullable(element.getAnnotation(Needs.class)))
              .flatMap(needs -> Stream.of(needs.value()))
              .filter(feature -> !scenario.has(feature))
              .toList();
      if (lacking.isEmpty()) {
        invocation.proceed();
      } else {
        invocation.skip();
        lacking.forEach(new Refusals(scenario)::check);
      }
      if (scenario.canBeAudited()) {
        scenario.eventually(() -> new Invariants(scenario).check());
      }
    }
  }
}

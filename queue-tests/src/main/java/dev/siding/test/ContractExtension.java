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

/** Gives each case its {@link Trial}, and runs the checks that go with every case. */
final class ContractExtension implements ParameterResolver, InvocationInterceptor {
  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Trial.class;
  }

  @Override
  public Trial resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return new Trial((QueueContract) context.getRequiredTestInstance());
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context)
      throws Throwable {
    // A subclass may have tests of its own.
    if (!(Iterables.getFirst(call.getArguments(), null) instanceof Trial trial)) {
      invocation.proceed();
      return;
    }
    try (trial) {
      Method method = call.getExecutable();
      List<Feature> lacking =
          Stream.<AnnotatedElement>of(method.getDeclaringClass(), method)
              .flatMap(element -> Stream.ofNullable(element.getAnnotation(Needs.class)))
              .flatMap(needs -> Stream.of(needs.value()))
              .filter(feature -> !trial.has(feature))
              .toList();
      if (lacking.isEmpty()) {
        invocation.proceed();
      } else {
        invocation.skip();
        lacking.forEach(new Refusals(trial)::check);
      }
      if (trial.canBeAudited()) {
        trial.eventually(() -> new Invariants(trial).check());
      }
    }
  }
}

package dev.siding.internal.spring;

import dev.siding.ErrorHandler;
import dev.siding.PushInterceptor;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.RunInterceptor;
import dev.siding.inline.TestQueue;
import dev.siding.internal.bootstrap.SharedQueue;
import dev.siding.internal.config.Setting;
import dev.siding.spi.HostIntegration;
import dev.siding.spring.QueueCustomizer;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** The queue bean, unless the application has its own. */
@AutoConfiguration
@ConditionalOnMissingBean(Queue.class)
public final class SidingAutoConfiguration {
  static final String QUEUE = "sidingQueue";

  /** For a bean that uses {@code Queues.shared()} while it is being made. */
  @Bean
  static BeanFactoryPostProcessor sidingSharedQueue() {
    return beans -> SharedQueue.promise(() -> beans.getBean(QUEUE, Queue.class));
  }

  @Bean
  static TransactionFollower sidingTransactionFollower() {
    return new TransactionFollower();
  }

  @Bean
  QueueLifecycle sidingLifecycle(ConfigurableApplicationContext context) {
    return new QueueLifecycle(context);
  }

  /** Declared as what it is, so that a test can ask for a TestQueue. */
  @Bean(QUEUE)
  @Conditional(OnTestBackend.class)
  TestQueue sidingTestQueue(ConfigurableApplicationContext context, QueueLifecycle lifecycle) {
    return (TestQueue) open(context, lifecycle);
  }

  /** After Flyway and Liquibase, since Flyway refuses a new schema that already has tables. */
  @Bean(QUEUE)
  @Conditional(OnOtherBackend.class)
  @DependsOnDatabaseInitialization
  Queue sidingQueue(ConfigurableApplicationContext context, QueueLifecycle lifecycle) {
    return open(context, lifecycle);
  }

  private static Queue open(ConfigurableApplicationContext context, QueueLifecycle lifecycle) {
    Queues.Builder builder =
        Queues.builder().service(HostIntegration.class, new SpringHost(context, lifecycle));
    context.getBeanProvider(ErrorHandler.class).ifAvailable(builder::errorHandler);
    context.getBeanProvider(PushInterceptor.class).orderedStream().forEach(builder::aroundPush);
    context.getBeanProvider(RunInterceptor.class).orderedStream().forEach(builder::aroundRun);
    context
        .getBeanProvider(QueueCustomizer.class)
        .orderedStream()
        .forEach(customizer -> customizer.customize(builder));
    return builder.build();
  }

  static class OnTestBackend implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      return EnvironmentSettings.read((ConfigurableEnvironment) context.getEnvironment())
          .find(Setting.BACKEND)
          .filter("test"::equalsIgnoreCase)
          .isPresent();
    }
  }

  static final class OnOtherBackend extends OnTestBackend {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      return !super.matches(context, metadata);
    }
  }
}

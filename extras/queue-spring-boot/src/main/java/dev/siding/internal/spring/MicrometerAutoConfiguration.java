package dev.siding.internal.spring;

import dev.siding.Queue;
import dev.siding.internal.bootstrap.BackendResolver;
import dev.siding.micrometer.JobTracing;
import dev.siding.micrometer.QueueMetrics;
import dev.siding.spring.QueueCustomizer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Tracer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.ConfigurableEnvironment;

/** Metrics where the application has Micrometer, and traces where it has a tracer. */
@AutoConfiguration(after = SidingAutoConfiguration.class)
@ConditionalOnSingleCandidate(Queue.class)
public final class MicrometerAutoConfiguration {
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static final class WithMeters {
    @Bean
    @ConditionalOnMissingBean(QueueMetrics.class)
    MeterBinder sidingMetrics(Queue queue) {
      try {
        // A mock has no admin.
        return queue.admin() == null ? registry -> {} : new QueueMetrics(queue);
      } catch (UnsupportedOperationException ownBackend) {
        return registry -> {};
      }
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(Tracer.class)
  static final class WithTraces {
    @Bean
    @Order(0)
    QueueCustomizer sidingTracing(
        ObjectProvider<Tracer> tracer,
        ObjectProvider<ObservationRegistry> observations,
        ConfigurableEnvironment environment) {
      return builder -> {
        ObservationRegistry registry = observations.getIfUnique();
        if (registry != null
            && !tracer.getIfUnique(() -> Tracer.NOOP).equals(Tracer.NOOP)
            && !BackendResolver.isCustom(EnvironmentSettings.read(environment))) {
          JobTracing tracing = new JobTracing(registry);
          builder.aroundPush(tracing).aroundRun(tracing);
        }
      };
    }
  }
}

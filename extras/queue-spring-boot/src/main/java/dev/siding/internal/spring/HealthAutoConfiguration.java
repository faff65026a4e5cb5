package dev.siding.internal.spring;

import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.QueueException;
import dev.siding.internal.support.Text;
import java.util.List;
import java.util.Map;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;

/** Actuator's "siding" component. Boot 4 moved the health types, so each Boot has its own bean. */
@AutoConfiguration(after = SidingAutoConfiguration.class)
@ConditionalOnSingleCandidate(Queue.class)
@Conditional(HealthAutoConfiguration.Enabled.class)
public final class HealthAutoConfiguration {
  private static final String NAME = "sidingHealthIndicator";

  /**
   * Down only if the store does not answer, or takes no writes. Trouble such as a paused queue is a
   * detail, since restarting this process would not mend it.
   */
  private record Report(String status, Map<String, ?> details) {
    static final Report UNKNOWN = new Report("UNKNOWN", Map.of());

    static Report on(Queue queue) {
      try {
        QueueAdmin admin = queue.admin();
        if (admin == null) {
          // A mock.
          return UNKNOWN;
        }
        List<String> trouble = admin.trouble();
        boolean up = admin.isWritable();
        return new Report(
            up ? "UP" : "DOWN", trouble.isEmpty() ? Map.of() : Map.of("trouble", trouble));
      } catch (UnsupportedOperationException ownBackend) {
        return UNKNOWN;
      } catch (QueueException e) {
        return new Report("DOWN", Map.of("error", Text.message(e)));
      }
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
  static final class OnBoot3 {
    @Bean(NAME)
    org.springframework.boot.actuate.health.HealthIndicator indicator(Queue queue) {
      return () -> {
        Report report = Report.on(queue);
        return org.springframework.boot.actuate.health.Health.status(report.status)
            .withDetails(report.details)
            .build();
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  static final class OnBoot4 {
    @Bean(NAME)
    org.springframework.boot.health.contributor.HealthIndicator indicator(Queue queue) {
      return () -> {
        Report report = Report.on(queue);
        return org.springframework.boot.health.contributor.Health.status(report.status)
            .withDetails(report.details)
            .build();
      };
    }
  }

  /** What Boot's own condition does, which has moved as well. */
  static final class Enabled implements Condition {
    @Override
    public boolean matches(
        ConditionContext context, org.springframework.core.type.AnnotatedTypeMetadata metadata) {
      var environment = context.getEnvironment();
      return environment.getProperty(
          "management.health.siding.enabled",
          Boolean.class,
          environment.getProperty("management.health.defaults.enabled", Boolean.class, true));
    }
  }
}

package dev.siding.internal.spring;

import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.QueueException;
import dev.siding.dashboard.Dashboard;
import jakarta.servlet.http.HttpServlet;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.StringUtils;

/** Mounts the dashboard at {@code siding.dashboard.path}, but never without a login. */
@AutoConfiguration(after = SidingAutoConfiguration.class)
@EnableConfigurationProperties(DashboardProperties.class)
public final class DashboardAutoConfiguration {
  @Configuration(proxyBeanMethods = false)
  @Conditional(HasPath.class)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static final class OnServlets {
    @Bean
    ServletRegistrationBean<HttpServlet> sidingDashboard(
        Queue queue, DashboardProperties properties, ApplicationContext context) {
      QueueAdmin admin = queue.admin();
      if (admin == null) {
        // A mock has nothing to show.
        ServletRegistrationBean<HttpServlet> none =
            new ServletRegistrationBean<>(new HttpServlet() {});
        none.setEnabled(false);
        return none;
      }
      Dashboard dashboard = Dashboard.of(admin);
      dashboard = properties.readOnly() ? dashboard.readOnly() : dashboard;
      if (properties.user() != null && properties.password() != null) {
        dashboard = dashboard.credentials(properties.user(), properties.password());
      }
      return new ServletRegistrationBean<>(
          guarded(dashboard.servlet(), properties, context), properties.mapping());
    }

    /** A loopback address is no guard, since a proxy on this machine reaches it for anyone. */
    private static HttpServlet guarded(
        HttpServlet dashboard, DashboardProperties properties, ApplicationContext context) {
      if (context.containsBean("springSecurityFilterChain")) {
        return new SecuredDashboard(dashboard, properties.requiredRole(), context);
      }
      if (properties.user() == null) {
        throw new QueueException(
            "siding.dashboard.path would open the dashboard to all who can reach this server,"
                + " even through a proxy. Add Spring Security, or set siding.dashboard.user and"
                + " siding.dashboard.password.");
      }
      if (properties.role() != null) {
        throw new QueueException(
            "siding.dashboard.role needs Spring Security. Add that, or remove the setting.");
      }
      return dashboard;
    }
  }

  /** Having no web server is no error: a worker may share its settings with a web application. */
  @Configuration(proxyBeanMethods = false)
  @Conditional(HasPath.class)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static final class OnWebFlux {
    OnWebFlux() {
      throw new QueueException(
          "siding.dashboard.path needs a servlet application, and this one is reactive. Use"
              + " DashboardServer, or the siding command.");
    }
  }

  static final class HasPath implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      return StringUtils.hasText(context.getEnvironment().getProperty("siding.dashboard.path"));
    }
  }
}

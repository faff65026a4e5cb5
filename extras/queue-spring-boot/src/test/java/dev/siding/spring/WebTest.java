package dev.siding.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.fixtures.Redis;
import dev.siding.spring.App.Note;
import dev.siding.spring.App.Part;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.tracing.ScopedSpan;
import io.micrometer.tracing.Tracer;
import java.io.IOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.security.access.hierarchicalroles.RoleHierarchy;
import org.springframework.security.access.hierarchicalroles.RoleHierarchyImpl;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

class WebTest {
  private static final String[] LOGIN = {
    "Authorization", "Basic " + Base64.getEncoder().encodeToString("ann:secret".getBytes(UTF_8))
  };

  private final HttpClient client =
      HttpClient.newBuilder().cookieHandler(new CookieManager()).build();
  private ConfigurableApplicationContext context;

  @AfterEach
  void close() {
    if (context != null) {
      context.close();
    }
  }

  private static SpringApplicationBuilder withDashboard(Part... parts) {
    return App.with(parts).properties("siding.backend=test", "siding.dashboard.path=/admin/jobs");
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(
        URI.create(
            "http://127.0.0.1:"
                + context.getEnvironment().getProperty("local.server.port")
                + path));
  }

  private HttpResponse<String> send(HttpRequest.Builder request)
      throws IOException, InterruptedException {
    return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  @Test
  void aDashboardWithNoLoginStopsTheStartEvenOnLoopback() {
    assertThatThrownBy(() -> withDashboard(Part.WEB).run("--server.address=127.0.0.1").close())
        .rootCause()
        .hasMessageContainingAll("Spring Security", "siding.dashboard.password");
  }

  @Test
  void aRoleThatNothingWouldCheckStopsTheStart() {
    assertThatThrownBy(
            () ->
                withDashboard(Part.WEB)
                    .run(
                        "--siding.dashboard.user=ann",
                        "--siding.dashboard.password=secret",
                        "--siding.dashboard.role=OPS")
                    .close())
        .rootCause()
        .hasMessageContaining("siding.dashboard.role needs Spring Security");
  }

  @Test
  void credentialsGuardTheDashboard() throws Exception {
    context =
        withDashboard(Part.WEB)
            .run("--siding.dashboard.user=ann", "--siding.dashboard.password=secret ");

    assertThat(send(request("/admin/jobs/")).statusCode()).isEqualTo(401);
    assertThat(send(request("/admin/jobs/").headers(LOGIN)).statusCode()).isEqualTo(200);
  }

  static class Careless {
    @Bean
    SecurityFilterChain open(HttpSecurity http) throws Exception {
      return http.authorizeHttpRequests(rules -> rules.anyRequest().permitAll())
          .httpBasic(Customizer.withDefaults())
          .build();
    }
  }

  static class Staff {
    @Bean
    InMemoryUserDetailsManager users() {
      return new InMemoryUserDetailsManager(
          Stream.of("ROLE_CUSTOMER", "ROLE_ADMIN", "ROLE_OPS", "ROLE_OWNER", "SCOPE_jobs")
              .map(
                  authority ->
                      User.withUsername(authority)
                          .password("{noop}secret")
                          .authorities(authority)
                          .build())
              .toList());
    }

    @Bean
    static RoleHierarchy ranks() {
      return RoleHierarchyImpl.fromHierarchy("ROLE_OWNER > ROLE_ADMIN");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "'', ROLE_ADMIN ROLE_OWNER",
    "--siding.dashboard.role=OPS, ROLE_OPS",
    "--siding.dashboard.role=SCOPE_jobs, SCOPE_jobs"
  })
  void behindSpringSecurityOnlyItsRoleGetsIn(String setting, String allowed) throws Exception {
    context =
        withDashboard(Part.WEB, Part.SECURITY).sources(Careless.class, Staff.class).run(setting);

    for (String user :
        List.of("ROLE_CUSTOMER", "ROLE_ADMIN", "ROLE_OPS", "ROLE_OWNER", "SCOPE_jobs")) {
      String login = Base64.getEncoder().encodeToString((user + ":secret").getBytes(UTF_8));
      assertThat(
              send(request("/admin/jobs/jobs").header("Authorization", "Basic " + login))
                  .statusCode())
          .as(user)
          .isEqualTo(allowed.contains(user) ? 200 : 403);
    }
  }

  @Test
  void behindSpringSecurityItNeedsALoginAndItsButtonsCarryTheToken() throws Exception {
    context =
        withDashboard(Part.WEB, Part.SECURITY)
            .sources(Careless.class)
            .run(
                "--spring.security.user.name=ann",
                "--spring.security.user.password=secret",
                "--spring.security.user.roles=ADMIN");
    JobHandle job = context.getBean(Queue.class).push(new Note("a"), JobOptions.defaults());
    assertThat(send(request("/admin/jobs/")).statusCode()).isEqualTo(403);

    Matcher token =
        Pattern.compile("name=\"_csrf\" value=\"(.+?)\"")
            .matcher(send(request("/admin/jobs/job?id=" + job.id()).headers(LOGIN)).body());
    assertThat(token.find()).isTrue();
    send(
        request("/admin/jobs/change")
            .headers(LOGIN)
            .headers(
                "Sec-Fetch-Site",
                "same-origin",
                "Content-Type",
                "application/x-www-form-urlencoded")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    "action=cancel&id=" + job.id() + "&_csrf=" + token.group(1))));

    assertThat(job.state()).isEqualTo(JobState.CANCELLED);
  }

  record NoteTrace() implements Job {
    @Override
    public void run() {
      new Note(JobContext.current().service(Tracer.class).currentSpan().context().traceId()).run();
    }
  }

  @Test
  void actuatorShowsHealthMetricsAndTraces() throws Exception {
    try (Redis redis = Redis.launch()) {
      context =
          App.with(Part.WEB, Part.ACTUATOR)
              .run(
                  "--siding.url=" + redis.url(),
                  "--siding.lease=1s",
                  "--management.endpoint.health.show-details=always");
      Queue queue = context.getBean(Queue.class);
      ScopedSpan request = context.getBean(Tracer.class).startScopedSpan("request");
      queue.push(new NoteTrace());
      request.end();
      await()
          .untilAsserted(
              () -> assertThat(App.ran(context)).containsExactly(request.context().traceId()));
      assertThat(context.getBean(MeterRegistry.class).find("siding.pushes").counter().count())
          .isEqualTo(1);

      queue.admin().pause("default");
      queue.push(new Note("waits"));
      assertThat(send(request("/actuator/health/siding")).body()).contains("\"UP\"", "is paused");

      redis.stop();
      assertThat(send(request("/actuator/health/siding")).body()).contains("\"DOWN\"");
    }
  }
}

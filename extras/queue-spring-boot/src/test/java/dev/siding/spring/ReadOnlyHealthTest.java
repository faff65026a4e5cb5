package dev.siding.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.siding.fixtures.Postgres;
import dev.siding.spring.App.Part;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.test.util.ReflectionTestUtils;

class ReadOnlyHealthTest {
  @Test
  void healthIsDownWhileTheDatabaseTakesNoWrites() throws Exception {
    String url = Postgres.shared().newDatabase();
    try (var context = App.with(Part.ACTUATOR).run("--siding.url=" + url, "--siding.workers=0");
        Connection admin = DriverManager.getConnection(url);
        Statement statement = admin.createStatement()) {
      Object indicator = context.getBean("sidingHealthIndicator");
      String alter = "ALTER DATABASE " + admin.getCatalog();
      statement.execute(alter + " SET default_transaction_read_only = on");
      statement.execute(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
              + " WHERE datname = current_database() AND application_name = 'siding'");

      await()
          .atMost(Duration.ofSeconds(60))
          .untilAsserted(() -> assertThat(health(indicator)).contains("DOWN", "read-only"));

      statement.execute(alter + " RESET default_transaction_read_only");
      assertThat(health(indicator)).startsWith("UP");
    }
  }

  /** Boot 3 and 4 have different types for it. */
  private static String health(Object indicator) {
    return String.valueOf(ReflectionTestUtils.<Object>invokeMethod(indicator, "health"));
  }
}

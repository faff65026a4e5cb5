package dev.siding.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.Queue;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.Postgres;
import dev.siding.spring.App.Part;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.support.TransactionTemplate;

/** The other tests have every library that the starter can use on their class path. */
class FewLibrariesTest {
  record Print(List<String> words) implements Job {
    @Override
    public void run() {
      System.out.println(words);
    }
  }

  static final class Main {
    private Main() {}

    public static void main(String[] args) {
      ConfigurableApplicationContext context = App.with(Part.JDBC).run(args);
      Runnable push = () -> context.getBean(Queue.class).push(new Print(List.of("it", "ran")));
      context.getBeanProvider(TransactionTemplate.class).stream()
          .findAny()
          .ifPresentOrElse(template -> template.executeWithoutResult(status -> push.run()), push);
    }
  }

  private static void assertRuns(List<String> absent, String... settings) throws IOException {
    ChildJvm.Builder jvm = ChildJvm.of(Main.class).option("-XX:TieredStopAtLevel=1").args(settings);
    List.of("spring-orm", "hibernate-core", "jakarta.transaction-api", "spring-boot-devtools")
        .forEach(jvm::without);
    absent.forEach(jvm::without);
    try (ChildJvm app = jvm.start()) {
      assertThat(app.awaitLine("ran]")).isEqualTo("[it, ran]");
    }
  }

  @Test
  void withNeitherHibernateNorSqlite() throws IOException {
    assertRuns(
        List.of("sqlite-jdbc"),
        "--spring.datasource.username=" + Postgres.USER,
        "--spring.datasource.url=" + Postgres.shared().newDatabase());
  }

  @Test
  void withNoJdbcOfSprings(@TempDir Path directory) throws IOException {
    assertRuns(
        List.of("spring-jdbc", "postgresql"),
        "--siding.url=jdbc:sqlite:" + directory.resolve("jobs.db"));
  }
}

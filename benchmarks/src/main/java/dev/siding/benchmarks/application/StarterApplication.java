package dev.siding.benchmarks.application;

import com.zaxxer.hikari.HikariDataSource;
import dev.siding.Queue;
import java.util.Map;
import java.util.function.Consumer;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.support.TransactionTemplate;

/** An application that Spring Boot and Siding's starter put together. */
public final class StarterApplication implements Application {
  @EnableAutoConfiguration
  static class Automatic {}

  private final ConfigurableApplicationContext context;
  private final Queue queue;
  public final TransactionTemplate transactions;

  public StarterApplication(Wiring wiring) {
    context =
        new SpringApplicationBuilder(Automatic.class)
            .web(WebApplicationType.NONE)
            .bannerMode(Banner.Mode.OFF)
            .properties(wiring.settings())
            .properties(Map.of("spring.datasource.url", wiring.poolUrl()))
            .run();
    queue = context.getBean(Queue.class);
    transactions = context.getBean(TransactionTemplate.class);
  }

  @Override
  public Queue queue() {
    return queue;
  }

  @Override
  public HikariDataSource pool() {
    return context.getBean(HikariDataSource.class);
  }

  @Override
  public void inTransaction(Consumer<Queue> pushes) {
    transactions.executeWithoutResult(status -> pushes.accept(queue));
  }

  @Override
  public void close() {
    context.close();
  }
}

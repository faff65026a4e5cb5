package dev.siding.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.inline.TestQueue;
import dev.siding.spring.App.Note;
import java.util.EnumSet;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** An {@link App} that has started. */
record Running(ConfigurableApplicationContext context) implements AutoCloseable {
  Queue queue() {
    return context.getBean(Queue.class);
  }

  JdbcTemplate sql() {
    return context.getBean(JdbcTemplate.class);
  }

  TransactionTemplate transaction() {
    return new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
  }

  void commit(Runnable work) {
    transaction().executeWithoutResult(status -> work.run());
  }

  void push(String name) {
    queue().push(new Note(name));
  }

  /** These jobs have succeeded, and there is no other. */
  void assertOnlyRan(String... names) {
    if (queue() instanceof TestQueue test) {
      test.drain();
    }
    await()
        .untilAsserted(
            () -> {
              assertThat(EnumSet.complementOf(EnumSet.of(JobState.SUCCEEDED)))
                  .allMatch(state -> queue().admin().count(state) == 0);
              assertThat(App.ran(context)).containsExactlyInAnyOrder(names);
            });
  }

  @Override
  public void close() {
    context.close();
  }
}

package dev.siding.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.Job;
import dev.siding.JobState;
import dev.siding.Queues;
import dev.siding.inline.TestQueue;
import dev.siding.spring.App.Note;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.transaction.annotation.Transactional;

@SpringBootTest(
    classes = App.class,
    properties = {
      "siding.backend=test",
      "spring.datasource.url=jdbc:sqlite::memory:",
      "spring.jpa.database-platform=org.hibernate.dialect.H2Dialect"
    })
class InSpringBootTestTest {
  @Autowired private TestQueue queue;
  @Autowired private App.RunLog runLog;

  @Test
  @Transactional
  void aTestThatIsRolledBackSeesAndRunsWhatItPushed() {
    Queues.shared().push(new Note("seen"));

    assertThat(queue.jobs()).containsExactly(new Note("seen"));
    queue.drain();
    assertThat(runLog.names).contains("seen");
  }

  record Fail() implements Job {
    @Override
    public void run() {
      throw new IllegalStateException("Failed.");
    }
  }

  @RepeatedTest(2)
  void eachTestFindsTheQueueAsNew() {
    assertThat(queue.jobs()).isEmpty();
    assertThat(queue.admin().count(JobState.DEAD)).isZero();
    assertThat(queue.now()).isBefore(Instant.now().plusSeconds(60));
    queue.push(new Fail());
    assertThatThrownBy(queue::drain).hasMessage("Failed.");

    queue.retryFailures().advance(Duration.ofDays(1));
    queue.push(new Note("left"));
    queue.admin().pause("default");
  }
}

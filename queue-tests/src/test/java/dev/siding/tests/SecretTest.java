package dev.siding.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.Secret;
import dev.siding.inline.TestQueue;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretTest {
  @RegisterExtension final Output output = new Output();

  record Login(String user, @Secret String password) {}

  record Connect(String host, Object login) implements Job {
    @Override
    public void run() throws IOException {
      throw new IOException("refused");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 5})
  void aSecretIsInNeitherTheLogNorTheJobsDetailsEvenWhenNested(int depth) {
    Object login = new Login("ann", "hunter2");
    for (int i = 0; i < depth; i++) {
      login = List.of(login);
    }
    Properties settings = new Properties();
    settings.setProperty("siding.backend", "threaded");
    JobHandle job;
    try (Queue queue = Queues.load(settings)) {
      job = queue.push(new Connect("mail", login), JobOptions.defaults().maxAttempts(1));
      assertThat(job.await(Duration.ofMinutes(1))).isEqualTo(JobState.DEAD);
    }

    assertThat(job.info().arguments()).contains("host=mail").doesNotContain("hunter2");
    assertThat(output.onlyError()).contains("Connect").doesNotContain("hunter2");
  }

  @Test
  void aSecretBeyondWhatIsLookedIntoIsNotShown() {
    record Holding(Object content) implements Job {
      @Override
      public void run() {}
    }
    Object deep = new Login("ann", "hunter2");
    for (int i = 0; i < 12; i++) {
      deep = List.of(deep);
    }
    JobHandle job = new TestQueue().push(new Holding(deep), JobOptions.defaults());
    assertThat(job.info().arguments()).startsWith("Holding[").doesNotContain("hunter2");
  }
}

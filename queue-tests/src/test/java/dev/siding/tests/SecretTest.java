package dev.siding.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.Secret;
import dev.siding.inline.TestQueue;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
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

  @Test
  void aFailureShowsNoSecret() {
    JobFailure failure =
        new JobFailure(
            "7",
            new Connect("mail", new Login("ann", "hunter2")),
            new IOException("refused"),
            1,
            JobFailure.Next.DEAD);

    assertThat(failure.description())
        .isEqualTo("Connect[host=mail, login=Login[user=ann, password=***]]");
    assertThat(failure.toString())
        .contains(failure.description(), "refused", "DEAD")
        .doesNotContain("hunter2");
  }

  /** Has the toString() that Lombok or Kotlin would write, but for its long list. */
  static final class Report implements Job {
    private final List<Object> rows = new ArrayList<>(Collections.nCopies(150, ""));

    @Override
    public void run() {}

    @Override
    public String toString() {
      return "Report ending in " + rows.get(rows.size() - 1);
    }
  }

  @Test
  void aClassKeepsItsOwnToStringOnlyIfNoSecretIsAnywhereInIt() {
    Report plain = new Report();
    Report secret = new Report();
    secret.rows.add(new Login("ann", "hunter2"));
    TestQueue queue = new TestQueue();

    assertThat(queue.push(plain, JobOptions.defaults()).info().arguments())
        .startsWith("Report ending in");
    assertThat(queue.push(secret, JobOptions.defaults()).info().arguments())
        .startsWith("Report[")
        .doesNotContain("hunter2");
  }
}

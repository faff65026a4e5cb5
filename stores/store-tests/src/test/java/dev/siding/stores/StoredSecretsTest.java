package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.siding.Job;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.Secret;
import dev.siding.admin.JobFilter;
import java.util.List;
import java.util.Map;
import org.slf4j.MDC;

class StoredSecretsTest extends StoreFixture {
  record Token(@Secret @JsonValue String value) {
    @JsonCreator
    Token {}
  }

  record Call(String user, Token token) implements Job {
    @Override
    public void run() {}
  }

  /** What another process shows of the jobs that a request pushes. */
  private List<JobInfo> shown(Stores store, String... settings) throws Exception {
    Database database = empty(store);
    Call call = new Call("ann", new Token("hunter2"));
    MDC.setContextMap(Map.of("authorization", "Bearer abc", "requestId", "r", "tenant", "acme"));
    try (Queue queue = database.open(settings)) {
      queue.push(call, JobOptions.defaults());
      queue.pushAll(List.of(call));
      queue.pushAtomically(together -> together.push(call));
    } finally {
      MDC.clear();
    }
    try (Queue other = database.pusher()) {
      return other.admin().list(JobFilter.in(JobState.READY)).jobs();
    }
  }

  @OnEachStore
  void neitherASecretValueNorTheRestOfTheMdcIsShown(Stores store) throws Exception {
    assertThat(shown(store, "siding.workers=0"))
        .hasSize(3)
        .allSatisfy(
            job -> {
              assertThat(job.arguments()).contains("ann").doesNotContain("hunter2");
              assertThat(job.meta()).isEqualTo(Map.of("mdc.requestId", "r"));
            });
  }

  @OnEachStore
  void theSettingChoosesTheMdcKeysThatAreStored(Stores store) throws Exception {
    assertThat(shown(store, "siding.workers=0", "siding.mdc=tenant"))
        .hasSize(3)
        .allSatisfy(job -> assertThat(job.meta()).isEqualTo(Map.of("mdc.tenant", "acme")));
  }
}

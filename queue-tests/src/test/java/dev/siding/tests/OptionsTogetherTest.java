package dev.siding.tests;

import static com.google.common.base.Preconditions.checkState;
import static dev.siding.JobOptions.defaults;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobState;
import dev.siding.admin.JobFilter;
import dev.siding.inline.TestQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class OptionsTogetherTest {
  private final TestQueue queue = new TestQueue();
  private final List<String> ran = new ArrayList<>();

  private Job noting(String name) {
    return () -> ran.add(name);
  }

  @Test
  void aRetriedMemberCanStillAddToItsBatch() {
    AtomicBoolean mended = new AtomicBoolean();
    AtomicReference<JobHandle> member = new AtomicReference<>();
    Job parent =
        () -> {
          checkState(mended.getAndSet(true));
          JobContext.current().pushToBatch(noting("child"));
        };
    queue.pushBatch(
        batch -> {
          member.set(batch.push(parent, defaults()));
          batch.onSuccess(noting("success"));
        });
    assertThatThrownBy(queue::drain).isInstanceOf(IllegalStateException.class);
    queue.admin().retry(member.get().id());
    queue.drain();
    assertThat(ran).containsExactly("child", "success");
  }

  @Test
  void aCancelledCallbackCannotBeRetriedAheadOfItsMembers() {
    queue.pushBatch(
        batch -> {
          batch.push(noting("member"));
          batch.onSuccess(noting("success"));
        });
    String callback = queue.admin().list(JobFilter.in(JobState.BLOCKED)).jobs().get(0).id();
    queue.admin().cancel(callback);
    assertThat(queue.admin().retry(callback)).isFalse();
    queue.drain();
    assertThat(queue.admin().retry(callback)).isTrue();
    queue.drain();
    assertThat(ran).containsExactly("member", "success");
  }

  @Test
  void aLowerLimitAlsoHoldsBackJobsThatWereReady() {
    List.of("a", "b", "c")
        .forEach(name -> queue.push(noting(name), defaults().concurrency("key", 10)));
    queue.push(noting("d"), defaults().concurrency("key", 1));
    assertThat(queue.admin().count(JobState.READY)).isEqualTo(1);
    queue.drain();
    assertThat(ran).containsExactly("a", "b", "c", "d");
  }

  @Test
  void aCoalescingJobThatMustFollowAnotherIsNoDuplicate() {
    queue.push(noting("early"), defaults().coalesce("key"));
    JobHandle change = queue.push(noting("change"), defaults());
    queue.push(noting("late"), defaults().coalesce("key").after(change));
    queue.drain();
    assertThat(ran).containsExactly("early", "change", "late");
  }
}

package dev.siding.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.JobContext;
import dev.siding.QueueException;
import dev.siding.Queues;
import dev.siding.inline.InlineQueue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class InlineQueueTest {
  private final InlineQueue queue = new InlineQueue();

  @Test
  void aJobHasRunOnTheCallersThreadWhenPushReturns() {
    List<Thread> threads = new ArrayList<>();
    queue.push(() -> threads.add(Thread.currentThread()));
    assertThat(threads).containsExactly(Thread.currentThread());
    assertThat(queue.submit(Thread::currentThread)).isCompletedWithValue(Thread.currentThread());
  }

  @Test
  void whatIsUncheckedReachesTheCallerAsItIs() {
    for (Throwable error : List.of(new IllegalStateException(), new AssertionError())) {
      assertThatThrownBy(() -> queue.push(new Failing(error))).isSameAs(error);
    }
  }

  @Test
  void aCheckedExceptionReachesTheCallerAsTheCause() {
    Failing job = new Failing(new IOException("disk full"));
    assertThatThrownBy(() -> queue.push(job))
        .isInstanceOf(QueueException.class)
        .hasMessageContaining(job.toString())
        .cause()
        .isSameAs(job.error());
  }

  @Test
  void anInterruptThatEndedTheJobIsKeptForTheCaller() {
    assertThatThrownBy(() -> queue.push(new Failing(new InterruptedException())))
        .hasCauseInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aFailedJobLeavesNothingOnTheCallersThread() {
    ThreadTraits before = ThreadTraits.now();
    assertThatThrownBy(
            () ->
                queue.push(
                    () -> {
                      ThreadTraits.spoil();
                      new Failing().run();
                    }))
        .hasMessage("out of stamps");
    assertThat(ThreadTraits.now()).isEqualTo(before);
  }

  @Test
  void itCanBeGivenServices() {
    queue.service(String.class, "clock");
    assertThat(queue.submit(() -> JobContext.current().service(String.class)))
        .isCompletedWithValue("clock");
  }

  @Test
  void aTestSwapsItInAsTheSharedQueue() {
    Queues.setShared(queue);
    assertThat(Queues.shared()).isSameAs(queue);
  }
}

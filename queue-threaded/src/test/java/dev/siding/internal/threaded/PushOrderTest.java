package dev.siding.internal.threaded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.Queue;
import dev.siding.Queues;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PushOrderTest {
  @Test
  void eachPushersJobsRunOnceAndInOrderThoughTheyShareLists() throws Exception {
    int pushers = 4;
    int each = 300_000;
    int[] next = new int[pushers];
    AtomicInteger outOfOrder = new AtomicInteger();
    try (Queue queue = Queues.builder().backend("threaded").workers(1).build()) {
      List<Thread> threads = new ArrayList<>();
      for (int p = 0; p < pushers; p++) {
        int pusher = p;
        threads.add(
            new Thread(
                () -> {
                  for (int i = 0; i < each; i++) {
                    int number = i;
                    Job job = () -> outOfOrder.addAndGet(next[pusher]++ == number ? 0 : 1);
                    if (i % 3 == 0) {
                      queue.pushAll(List.of(job));
                    } else {
                      queue.push(job);
                    }
                  }
                }));
      }
      threads.forEach(Thread::start);
      for (Thread thread : threads) {
        thread.join();
      }
    }

    assertThat(outOfOrder).hasValue(0);
    assertThat(next).containsOnly(each);
  }
}

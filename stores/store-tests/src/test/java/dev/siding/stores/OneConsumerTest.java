package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.threaded.ThreadedConsumer;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OneConsumerTest extends StoreFixture {
  private static final BlockingQueue<List<String>> STACKS = new LinkedBlockingQueue<>();

  record NoteStack() implements Job {
    @Override
    public void run() {
      STACKS.add(
          Stream.of(new Throwable().getStackTrace()).map(StackTraceElement::getClassName).toList());
    }
  }

  @Test
  void theThreadedAndTheStoredBackendsRunJobsOnAThreadedConsumer() throws Exception {
    try (Queue threaded = Queues.builder().backend("threaded").build();
        Queue stored = empty(Stores.SQLITE).open()) {
      for (Queue queue : List.of(threaded, stored)) {
        queue.push(new NoteStack());
        assertThat(STACKS.poll(60, TimeUnit.SECONDS)).contains(ThreadedConsumer.class.getName());
      }
    }
  }
}

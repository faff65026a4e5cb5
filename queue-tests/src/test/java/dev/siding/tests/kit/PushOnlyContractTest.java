package dev.siding.tests.kit;

import dev.siding.Job;
import dev.siding.Queue;
import dev.siding.threaded.ThreadedConsumer;
import java.util.Set;
import java.util.concurrent.LinkedBlockingDeque;

class PushOnlyContractTest extends BackendContract {
  /** The manual's example of a backend. */
  public static class NewestFirst implements Queue {
    private final LinkedBlockingDeque<Job> jobs = new LinkedBlockingDeque<>();
    private final ThreadedConsumer consumer = ThreadedConsumer.start(jobs);

    @Override
    public void push(Job job) {
      jobs.addFirst(job);
    }

    @Override
    public void close() {
      consumer.shutdown();
    }
  }

  PushOnlyContractTest() {
    super(NewestFirst.class.getName(), Set.of());
  }
}

package dev.siding.internal.spring;

import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.inline.TestQueue;
import java.util.Optional;
import org.springframework.core.Ordered;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestExecutionListener;

/** Spring keeps a context from one test to the next. This keeps their jobs apart. */
public final class QueuePerTest implements TestExecutionListener, Ordered {
  /** The shared queue may be that of another cached context. */
  @Override
  public void beforeTestMethod(TestContext test) {
    queueOf(test).ifPresent(Queues::setShared);
  }

  @Override
  public void afterTestMethod(TestContext test) {
    if (queueOf(test).orElse(null) instanceof TestQueue queue) {
      queue.reset();
    }
  }

  private static Optional<Queue> queueOf(TestContext test) {
    return test.hasApplicationContext()
            && test.getApplicationContext().containsBean(SidingAutoConfiguration.QUEUE)
        ? Optional.of(
            test.getApplicationContext().getBean(SidingAutoConfiguration.QUEUE, Queue.class))
        : Optional.empty();
  }

  /** Between the listeners that load a context and the one that begins a test's transaction. */
  @Override
  public int getOrder() {
    return 3500;
  }
}

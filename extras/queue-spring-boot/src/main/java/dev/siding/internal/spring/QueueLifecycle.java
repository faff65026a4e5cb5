package dev.siding.internal.spring;

import dev.siding.Queue;
import dev.siding.Queues;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextRefreshedEvent;

/**
 * Starts the workers when the context is ready, and closes the queue before any bean is destroyed.
 */
final class QueueLifecycle implements SmartLifecycle, ApplicationListener<ContextRefreshedEvent> {
  /**
   * Stops after the web server, message listeners and task executors, which push, and before
   * connection factories, which jobs use.
   */
  private static final int PHASE = 1024;

  private final ConfigurableApplicationContext context;
  private Runnable startWorkers = () -> {};
  private boolean keepsAlive;
  private volatile @Nullable Queue queue;

  QueueLifecycle(ConfigurableApplicationContext context) {
    this.context = context;
  }

  void startLater(Runnable start, boolean keepsAlive) {
    startWorkers = start;
    this.keepsAlive = keepsAlive;
  }

  /** Makes the queue, even where beans are lazy. */
  @Override
  public void start() {
    queue = context.getBean(SidingAutoConfiguration.QUEUE, Queue.class);
    Queues.setShared(queue);
  }

  /**
   * Later than {@link #start}, so that no job runs in an application that fails to bind its port.
   */
  @Override
  public void onApplicationEvent(ContextRefreshedEvent event) {
    Queue made = queue;
    if (made != null && event.getApplicationContext().equals(context)) {
      startWorkers.run();
      if (keepsAlive) {
        // Workers are daemons, and a worker-only application has no other thread.
        Thread keeper = new Thread(made::awaitClose, "siding-keep-alive");
        keeper.setDaemon(false);
        keeper.start();
      }
    }
  }

  /**
   * A closed queue cannot start again, so it works on while a context is only stopped or paused.
   */
  @Override
  public void stop() {
    Queue made = queue;
    if (made != null && context.isClosed()) {
      made.close();
      queue = null;
    }
  }

  @Override
  public boolean isRunning() {
    return queue != null;
  }

  @Override
  public int getPhase() {
    return PHASE;
  }
}

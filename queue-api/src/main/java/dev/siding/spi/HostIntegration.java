package dev.siding.spi;

import dev.siding.QueueException;
import dev.siding.internal.config.SettingsSources;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The framework that a queue lives in. One is given to the builder as a service of this type. */
public interface HostIntegration {
  /** Plain Java. */
  HostIntegration NONE = new HostIntegration() {};

  /** The settings, unless the builder was given some. */
  default Settings settings() {
    return SettingsSources.discover();
  }

  /** The application's database, if these settings leave the choice of one to it. */
  default @Nullable DataSource dataSource(Settings settings) {
    return null;
  }

  /** Whether this backend comes with the host, so that its presence is no sign of a wish for it. */
  default boolean bundles(String backend) {
    return false;
  }

  /**
   * Checks what a queue is made from, and may change it, just before the queue is opened.
   *
   * @throws QueueException if such a queue would go wrong in this host
   */
  default BackendContext review(BackendContext context) {
    return context;
  }

  /** What to throw for a store's failure inside a caller's transaction. */
  default RuntimeException translate(QueueException failure) {
    return failure;
  }

  /** A service that the builder was not given. */
  default <T> @Nullable T service(Class<T> type) {
    return null;
  }

  /** Whether {@link #whenReady} may start the workers later than it is called. */
  default boolean delaysStart() {
    return !equals(NONE);
  }

  /**
   * Starts the workers, now or once the application can run jobs.
   *
   * @param keepsAlive whether they get work that this process does not push
   */
  default void whenReady(Runnable start, boolean keepsAlive) {
    start.run();
  }

  /** The transaction that this thread is in. */
  default @Nullable HostTransaction transaction() {
    return null;
  }

  /**
   * Runs work after this thread's transaction has committed, or now if it is in none. It runs
   * outside that transaction, so that it may begin one of its own.
   *
   * @param inDoubt is told instead, if nobody knows whether the transaction has committed
   */
  default void onceCommitted(Runnable work, Consumer<QueueException> inDoubt) {
    work.run();
  }
}

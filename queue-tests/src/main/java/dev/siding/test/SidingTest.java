package dev.siding.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * Gives each test a fresh queue, which is also {@link dev.siding.Queues#shared()} while the test
 * lasts. The constructor, {@code @BeforeEach} and {@code @AfterEach} methods and the test may take
 * it as a {@code TestQueue}, an {@code InlineQueue} or a {@code Queue}. It is a {@code TestQueue}
 * unless one of them asks for an {@code InlineQueue}.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@ExtendWith(QueueExtension.class)
@ResourceLock(SidingTest.SHARED_QUEUE)
public @interface SidingTest {
  /** The {@link ResourceLock} under which tests take turns with the shared queue. */
  String SHARED_QUEUE = "dev.siding.Queues.shared";

  /** As {@link dev.siding.inline.TestQueue#runEachJobTwice}. */
  boolean runEachJobTwice() default false;

  /** As {@link dev.siding.inline.TestQueue#retryFailures}. */
  boolean retryFailures() default false;

  /** When the queue's clock starts, such as {@code 2030-01-01T00:00:00Z}. By default, now. */
  String start() default "";
}

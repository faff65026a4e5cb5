package dev.siding.tests;

import static dev.siding.tests.Waiting.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Queue;
import dev.siding.Queues;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Spring Security's inheritable mode keeps the login in such a variable. */
class InheritedLoginTest {
  private static final ThreadLocal<String> LOGIN = new InheritableThreadLocal<>();

  @RegisterExtension final QueueFixture fixture = new QueueFixture();

  /** No other thread can call its factory until this class is initialised. */
  private static final class Holder {
    static final Queue QUEUE =
        Queues.builder()
            .properties(QueueFixture.properties())
            .threadFactory(loop -> new Thread(loop, "mine"))
            .build();
  }

  @BeforeEach
  void logIn() {
    LOGIN.set("ann");
  }

  @AfterEach
  void logOut() {
    LOGIN.remove();
  }

  private Queue withFactory() {
    return fixture.queue(builder -> builder.threadFactory(Thread::new), "workers=1");
  }

  @Test
  void aWorkerLacksTheLoginOfWhoeverMadeTheQueue() {
    assertThat(result(withFactory().submit(LOGIN::get))).isNull();
  }

  @Test
  void soDoesThatOfAQueueMadeInAStaticInitialiser() {
    assertThat(result(fixture.own(Holder.QUEUE).submit(LOGIN::get))).isNull();
  }

  @Test
  void aSpareThreadLacksTheLoginOfTheJobThatItStandsInFor() {
    Queue queue = withFactory();

    CompletableFuture<String> seen =
        queue.submit(
            () -> {
              LOGIN.set("bo");
              return queue.submit(LOGIN::get).get();
            });

    assertThat(result(seen)).isNull();
  }

  @Test
  void aReplacementLacksTheLoginOfTheJobThatClosesTheQueue() {
    Queue queue = withFactory();
    CompletableFuture<String> seen = new CompletableFuture<>();

    queue.push(
        () -> {
          LOGIN.set("bo");
          queue.push(() -> seen.complete(LOGIN.get()));
          queue.close();
        });

    assertThat(result(seen)).isNull();
  }

  @Test
  void theThreadsThatOwnBackendsShareTakeNothingFromAnEarlierCaller() throws Exception {
    Queue own = job -> {};
    Thread caller = Thread.currentThread();
    ClassLoader usual = caller.getContextClassLoader();
    try (URLClassLoader plugIn = new URLClassLoader(new URL[0])) {
      caller.setContextClassLoader(plugIn);
      assertThat(logins(own)).containsOnlyNulls();
    } finally {
      caller.setContextClassLoader(usual);
    }

    assertThat(result(own.submit(() -> Thread.currentThread().getContextClassLoader())))
        .isSameAs(usual);
  }

  private static List<String> logins(Queue queue) {
    return Stream.generate(() -> result(queue.submit(LOGIN::get)))
        .limit(10L * Runtime.getRuntime().availableProcessors())
        .toList();
  }
}

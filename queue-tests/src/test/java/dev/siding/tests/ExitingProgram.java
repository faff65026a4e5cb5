package dev.siding.tests;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.LoggerContext;
import dev.siding.Job;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.threaded.ThreadedConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import org.slf4j.LoggerFactory;

/** The programs that {@link JvmExitTest} runs. The argument chooses one. */
final class ExitingProgram {
  private ExitingProgram() {}

  private record Print(String text) implements Job {
    @Override
    public void run() {
      System.out.println(text);
    }
  }

  private record Hang(CountDownLatch begun) implements Job {
    @Override
    public void run() throws InterruptedException {
      begun.countDown();
      try {
        new CountDownLatch(1).await();
      } finally {
        System.out.println("interrupted");
      }
    }
  }

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "return" -> returnFromMain(Queues.load());
      case "return-from-consumer" -> returnFromMain(consumed());
      case "serve" -> serve(Queues.load());
      case "hang" -> {
        Queue queue = hang();
        System.out.println("ready");
        queue.awaitClose();
      }
      case "hang-and-return" -> hang();
      case "stop-logging" -> {
        hang();
        LoggingStop.now();
      }
      case "exit" -> exitInAJob(Queues.load());
      case "exit-in-consumer" -> exitInAJob(consumed());
      case "exit-in-submit" -> {
        Queue queue = Queues.load();
        queue.push(() -> queue.submit(Executors.callable(() -> System.exit(3))).get());
        queue.awaitClose();
      }
      case "exit-while-closing" -> {
        Queue queue = Queues.load();
        queue.push(
            () -> {
              awaitClosing(queue);
              System.exit(3);
            });
        queue.close();
        new CountDownLatch(1).await();
      }
      case "fill-heap" -> fillHeap(Queues.load());
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  private static Queue consumed() {
    BlockingQueue<Job> source = new LinkedBlockingQueue<>();
    ThreadedConsumer.start(source);
    return source::add;
  }

  private static void returnFromMain(Queue queue) {
    Thread main = Thread.currentThread();
    for (int i = 0; i < 100; i++) {
      Job print = new Print("ran " + i);
      queue.push(
          () -> {
            main.join();
            Thread.sleep(1);
            print.run();
          });
    }
  }

  private static void serve(Queue queue) {
    queue.push(
        () -> {
          System.out.println("ready");
          awaitClosing(queue);
          System.out.println("closing");
          new Scanner(System.in, UTF_8).nextLine();
          queue.push(new Print("follow-up, interrupted: " + Thread.interrupted()));
        });
    queue.awaitClose();
  }

  /** Closing shows as a refusal to pushes from outside the queue. */
  private static void awaitClosing(Queue queue) throws InterruptedException {
    while (!CompletableFuture.runAsync(() -> queue.push(() -> {}))
        .handle((ok, refusal) -> refusal != null)
        .join()) {
      Thread.sleep(5);
    }
  }

  private static Queue hang() throws InterruptedException {
    Queue queue = Queues.load();
    CountDownLatch begun = new CountDownLatch(1);
    queue.pushAll(List.of(new Hang(begun), new Print("first"), new Print("second")));
    begun.await();
    return queue;
  }

  private static void exitInAJob(Queue queue) throws InterruptedException {
    CountDownLatch pushed = new CountDownLatch(1);
    queue.pushAll(
        List.<Job>of(
            () -> {
              pushed.await();
              System.exit(3);
            },
            new Print("behind the exit")));
    pushed.countDown();
    new CountDownLatch(1).await();
  }

  /** Main sleeps through the full heap, since the JVM itself needs memory to begin its exit. */
  private static void fillHeap(Queue queue) throws InterruptedException {
    Thread main = Thread.currentThread();
    CountDownLatch survived = new CountDownLatch(1);
    Job fill =
        () -> {
          while (main.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
          }
          List<long[]> hoard = new ArrayList<>();
          while (hoard.size() < 1000) {
            hoard.add(new long[100_000]);
          }
        };
    queue.pushAll(List.<Job>of(fill, new Print("still working"), survived::countDown));
    survived.await();
  }

  /** Apart, so that the other programs load without Logback. */
  private static final class LoggingStop {
    static void now() {
      ((LoggerContext) LoggerFactory.getILoggerFactory()).stop();
    }
  }
}

package dev.siding.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.JobFailure.Next;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.fixtures.ChildJvm;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.MDC;

/** Makes a test's queues, and closes them after it. Settings are written as "workers=1". */
final class QueueFixture implements AfterEachCallback {
  /** What every queue and every child program gets, unless its test says otherwise. */
  private static final List<String> COMMON =
      List.of("backend=threaded", "workers=2", "max-attempts=1");

  /** What the error handler of {@link #queue} has received. */
  final List<JobFailure> failures = new CopyOnWriteArrayList<>();

  private final List<Runnable> closers = new ArrayList<>();
  private final List<BlockingJob> blockingJobs = new ArrayList<>();

  static Properties properties(String... settings) {
    Properties properties = new Properties();
    for (String setting : Iterables.concat(COMMON, List.of(settings))) {
      String[] parts = setting.split("=", 2);
      properties.setProperty("siding." + parts[0], parts[1]);
    }
    return properties;
  }

  /** A program that finds the settings in its system properties. */
  static ChildJvm.Builder program(Class<?> main, String... settings) {
    ChildJvm.Builder program = ChildJvm.of(main);
    properties(settings).forEach((key, value) -> program.property((String) key, (String) value));
    return program;
  }

  /** A queue whose failures go to {@link #failures}. */
  Queue queue(String... settings) {
    return queue(builder -> builder, settings);
  }

  Queue queue(UnaryOperator<Queues.Builder> extras, String... settings) {
    return own(extras.apply(builder(settings).errorHandler(failures::add)).build());
  }

  /** A queue that is made from settings alone, and so has no error handler. */
  Queue plainQueue(String... settings) {
    return own(builder(settings).build());
  }

  private static Queues.Builder builder(String... settings) {
    return Queues.builder().properties(properties(settings));
  }

  Queue own(Queue queue) {
    afterwards(queue::close);
    return queue;
  }

  void afterwards(Runnable closer) {
    closers.add(closer);
  }

  /** A job that is released after the test at the latest. */
  BlockingJob blockingJob() {
    BlockingJob blocker = new BlockingJob();
    blockingJobs.add(blocker);
    return blocker;
  }

  /** Keeps one of the queue's workers busy until the returned job is released. */
  BlockingJob occupy(Queue queue) {
    BlockingJob blocker = blockingJob();
    queue.push(blocker);
    blocker.awaitStarts(1);
    return blocker;
  }

  JobFailure onlyFailure() {
    assertThat(failures).hasSize(1);
    return failures.get(0);
  }

  List<Job> notRun() {
    return failures.stream()
        .filter(failure -> failure.next() == Next.NOT_RUN)
        .map(JobFailure::job)
        .toList();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    MDC.clear();
    blockingJobs.forEach(BlockingJob::release);
    closers.forEach(closer -> Background.start(closer).finish());
  }
}

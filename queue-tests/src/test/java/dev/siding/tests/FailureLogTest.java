package dev.siding.tests;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.Queues;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FailureLogTest {
  private static final int FLOOD = 3000;
  private static final Pattern COUNT = Pattern.compile("^(\\d+) more ");

  @RegisterExtension final Output output = new Output();
  @RegisterExtension final QueueFixture fixture = new QueueFixture();

  record Deep(int number) implements Job {
    @Override
    public void run() {
      descend(100 + number % 100);
    }

    private void descend(int frames) {
      if (frames > 0) {
        descend(frames - 1);
      }
      throw new IllegalStateException("no order " + number);
    }
  }

  private static List<Deep> flood() {
    return IntStream.range(0, FLOOD).mapToObj(Deep::new).toList();
  }

  private List<ILoggingEvent> withTraces() {
    return output.errors().stream().filter(event -> event.getThrowableProxy() != null).toList();
  }

  private static int failuresIn(String line) {
    return COUNT
        .matcher(line)
        .results()
        .mapToInt(n -> Integer.parseInt(n.group(1)))
        .findAny()
        .orElse(1);
  }

  @Test
  void aFloodIsCountedAndAnotherFailureInItKeepsItsStackTrace() {
    Queue queue = fixture.plainQueue();
    queue.pushAll(flood());
    queue.push(new Failing(new IOException("disk full")));
    queue.close();

    assertThat(output.errors().size()).isLessThan(250);
    assertThat(withTraces().size()).isLessThan(25);
    assertThat(withTraces())
        .anyMatch(event -> event.getThrowableProxy().getMessage().equals("disk full"));
    assertThat(
            output.errors().stream()
                .mapToInt(event -> failuresIn(event.getFormattedMessage()))
                .sum())
        .isEqualTo(FLOOD + 1);
  }

  public static final class FailsAllWork extends OwnBackendTest.ListQueue {
    @Override
    public <T> CompletableFuture<T> submit(Callable<T> work) {
      return CompletableFuture.failedFuture(new IOException("disk full"));
    }
  }

  @Test
  void closingAUsersOwnBackendLogsTheCountOfItsExecutorsFailures() {
    Properties settings = new Properties();
    settings.setProperty("siding.backend", FailsAllWork.class.getName());
    try (Queue queue = Queues.load(settings)) {
      for (int i = 0; i < FLOOD; i++) {
        queue.asExecutor().execute(() -> {});
      }
    }

    assertThat(
            output.errors().stream()
                .mapToInt(event -> failuresIn(event.getFormattedMessage()))
                .sum())
        .isEqualTo(FLOOD);
  }

  @Test
  void aHandlerReceivesEveryFailureAndFloodsNoLogIfItThrows() {
    Queue queue =
        fixture.queue(
            builder ->
                builder.errorHandler(
                    failure -> {
                      fixture.failures.add(failure);
                      throw new IllegalStateException("no mail server");
                    }));
    queue.pushAll(flood());
    queue.close();

    assertThat(fixture.failures.size()).isEqualTo(FLOOD);
    assertThat(output.errors().size()).isLessThan(250);
  }

  @Test
  void everyJobThatWasNotRunIsLoggedByName() {
    Queue queue = fixture.plainQueue();
    for (Job job : flood().subList(0, 300)) {
      queue.push(job, JobOptions.defaults().delay(Duration.ofDays(1)));
    }
    queue.close();

    assertThat(output.lines())
        .contains("The queue closed with 300 jobs not run.")
        .filteredOn(line -> line.matches("Job .*Deep.*was not run.*"))
        .hasSize(300);
    assertThat(output.stderr()).doesNotContain("Siding:");
  }
}

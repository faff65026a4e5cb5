package dev.siding.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.JobFailure.Next;
import dev.siding.PushException;
import dev.siding.Queue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pushes race close(). Each job runs once, is reported as not run, or is refused: just one. */
class CloseRaceTest {
  private static final int ROUNDS = 40;
  private static final int PUSHERS = 3;
  private static final int JOBS_EACH = 400;

  @RegisterExtension final QueueFixture fixture = new QueueFixture();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyJobMeetsExactlyOneFate(boolean withTimeout) {
    Set<Fate> seen = EnumSet.noneOf(Fate.class);
    for (int seed = 0; seed < ROUNDS; seed++) {
      Round round = new Round(seed, withTimeout);
      round.race();
      assertThat(round.fates)
          .as("the fates with seed %d", seed)
          .allMatch(fates -> fates.size() == 1);
      round.fates.forEach(seen::addAll);
    }
    assertThat(seen).contains(Fate.RAN, Fate.REFUSED);
    if (!withTimeout) {
      assertThat(seen).doesNotContain(Fate.NOT_RUN);
    }
  }

  private enum Fate {
    RAN,
    NOT_RUN,
    REFUSED
  }

  private record Tracked(List<Fate> fates) implements Job, Callable<Boolean> {
    @Override
    public void run() {
      call();
    }

    @Override
    public Boolean call() {
      return fates.add(Fate.RAN);
    }
  }

  private final class Round {
    final Collection<List<Fate>> fates = new ConcurrentLinkedQueue<>();
    private final Collection<Future<?>> futures = new ConcurrentLinkedQueue<>();
    private final Random random;
    private final CountDownLatch timeToClose;
    private final Queue queue;

    Round(int seed, boolean withTimeout) {
      random = new Random(seed * 7919L);
      List<String> settings =
          new ArrayList<>(List.of("push-timeout=1h", "workers=" + (1 + random.nextInt(4))));
      settings.add("capacity=" + List.of(4, 256, 100_000).get(random.nextInt(3)));
      if (withTimeout) {
        settings.add("shutdown-timeout=" + random.nextInt(2) + "ms");
      }
      queue =
          fixture.queue(
              builder -> builder.errorHandler(Round::onFailure), settings.toArray(String[]::new));
      timeToClose = new CountDownLatch(random.nextInt(JOBS_EACH));
    }

    private static void onFailure(JobFailure failure) {
      if (failure.next() == Next.NOT_RUN) {
        ((Tracked) failure.job()).fates.add(Fate.NOT_RUN);
      }
    }

    void race() {
      List<Background> threads = new ArrayList<>();
      random
          .longs(PUSHERS)
          .forEach(seed -> threads.add(Background.start(() -> pushMany(new Random(seed)))));
      for (int closer = 0; closer < 2; closer++) {
        threads.add(
            Background.start(
                () -> {
                  Uninterruptibles.awaitUninterruptibly(timeToClose);
                  queue.close();
                }));
      }
      threads.forEach(Background::finish);
      futures.forEach(Waiting::result);
    }

    private void pushMany(Random choices) {
      int pushed = 0;
      while (pushed < JOBS_EACH) {
        int kind = choices.nextInt(3);
        List<Tracked> jobs =
            Stream.generate(this::track).limit(kind == 0 ? 1 + choices.nextInt(12) : 1).toList();
        try {
          switch (kind) {
            case 0 -> queue.pushAll(jobs);
            case 1 -> queue.push(jobs.get(0));
            default -> submit(jobs.get(0));
          }
        } catch (PushException refusal) {
          jobs.stream().skip(refusal.taken()).forEach(job -> job.fates.add(Fate.REFUSED));
        }
        pushed += jobs.size();
      }
    }

    private void submit(Tracked work) {
      futures.add(queue.submit(work).exceptionally(error -> work.fates.add(Fate.NOT_RUN)));
    }

    private Tracked track() {
      Tracked job = new Tracked(new CopyOnWriteArrayList<>());
      fates.add(job.fates);
      timeToClose.countDown();
      return job;
    }
  }
}

package dev.siding.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMultimap;
import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.Schedule;
import dev.siding.spring.App.Note;
import dev.siding.spring.App.Part;
import dev.siding.spring.App.RunLog;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Jobs that are written as if Spring had made them. */
class JobCheckTest {
  abstract static class Idle implements Job {
    @Override
    public void run() {}
  }

  static class OnRun extends Idle {
    @Override
    @Transactional
    public void run() {}
  }

  static class Inherits extends OnRun {}

  @jakarta.transaction.Transactional
  static class OnClass extends Idle {}

  @Transactional
  @Retention(RetentionPolicy.RUNTIME)
  @interface Writes {}

  static class OnHelper extends Idle {
    @Writes
    void save() {}
  }

  static class Guarded extends Idle {
    @Override
    @PreAuthorize("denyAll")
    public void run() {}
  }

  static class Wired extends Idle {
    @Autowired transient RunLog runLog;
  }

  static class Configured extends Idle {
    @Value("${limit}")
    int limit;
  }

  static class BySetter extends Idle {
    @jakarta.annotation.Resource
    void setRunLog(RunLog runLog) {}
  }

  static class Filled extends Idle {
    @Value("${limit:5}")
    int limit;

    String region;

    @Value("${region:eu}")
    void setRegion(String region) {
      this.region = region;
    }
  }

  @Scope("prototype")
  static class Prototype extends Filled {
    @Value("${dry-run:false}")
    boolean dryRun;

    @Value("${retries:0}")
    void configure(int retries) {}
  }

  static class Dropped extends Idle {
    transient RunLog runLog;

    @Autowired
    void setRunLog(RunLog runLog) {
      this.runLog = runLog;
    }
  }

  record HoldsAny(Object any) implements Job {
    @Override
    public void run() {}
  }

  record Holds(RunLog runLog) implements Job {
    @Override
    public void run() {
      runLog.names.add("held");
    }
  }

  record HoldsDeep(Map<String, List<Optional<Holds>>> parts) implements Job {
    @Override
    public void run() {}
  }

  record Counts(Map<String, Integer> counts, List<String> none) implements Job {
    @Override
    public void run() {}
  }

  static class BeanJob implements Job {
    @Autowired RunLog runLog;

    @Override
    @Transactional
    public void run() {
      runLog.names.add("in one: " + TransactionSynchronizationManager.isActualTransactionActive());
    }
  }

  @TempDir private Path directory;
  @AutoClose private Running app;

  private Queue start(String backend) {
    app =
        new Running(
            App.with(Part.JDBC)
                .sources(BeanJob.class, Prototype.class)
                .run(
                    backend.equals("sqlite")
                        ? "--siding.url=jdbc:sqlite:" + directory.resolve("jobs.db")
                        : "--siding.backend=" + backend,
                    "--spring.datasource.url=jdbc:sqlite::memory:"));
    return app.queue();
  }

  private void assertRefused(Job job, String... words) {
    assertThatThrownBy(() -> app.queue().push(job))
        .isInstanceOf(PushException.class)
        .hasMessageContainingAll(words)
        .hasMessageContaining("JobContext.current().service(");
  }

  private Job autowired(Job job) {
    app.context().getAutowireCapableBeanFactory().autowireBean(job);
    return job;
  }

  @ParameterizedTest
  @ValueSource(strings = {"sqlite", "test", "threaded", "inline"})
  void anAnnotationIsRefusedOnlyIfSpringWouldIgnoreIt(String backend) {
    Queue queue = start(backend);

    assertRefused(new OnRun(), "OnRun", "@Transactional");
    assertRefused(new Inherits(), "@Transactional");
    assertRefused(new OnClass(), "@Transactional");
    assertRefused(new OnHelper(), "@Transactional", "save()");
    assertRefused(new Guarded(), "@PreAuthorize");
    assertRefused(new Wired(), "@Autowired", "runLog", "RunLog.class");
    assertRefused(new Configured(), "@Value", "limit");
    assertRefused(new BySetter(), "@Resource", "setRunLog");
    Filled half = new Filled();
    half.limit = 5;
    assertRefused(half, "@Value", "setRegion");
    queue.push(app.context().getBean(Prototype.class));
    queue.push(autowired(new Filled()));
    for (Runnable otherPush :
        List.<Runnable>of(
            () -> queue.push(new OnRun(), JobOptions.defaults().unique("a")),
            () -> queue.pushAll(List.of(new OnRun())),
            () -> queue.pushAtomically(jobs -> jobs.push(new OnRun())),
            () -> queue.pushBatch(batch -> batch.onEnd(new OnRun())))) {
      assertThatThrownBy(otherPush::run).hasMessageContaining("@Transactional");
    }
    app.assertOnlyRan();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sqlite", "test"})
  void aBeanThatWouldBeCopiedIsRefused(String backend) {
    Queue queue = start(backend);
    RunLog runLog = app.context().getBean(RunLog.class);
    Map<String, Integer> counts = new HashMap<>();
    app.context().getBeanFactory().registerSingleton("counts", counts);
    app.context().getBeanFactory().registerSingleton("none", List.of());
    Wired wired = new Wired();
    wired.runLog = runLog;

    assertRefused(new Holds(runLog), "runLog", "copy", "RunLog.class");
    assertRefused(
        new HoldsDeep(Map.of("a", List.of(Optional.of(new Holds(runLog))))), "parts.runLog");
    for (Object holder :
        List.of(
            new AtomicReference<>(runLog),
            ImmutableMultimap.of("a", runLog),
            Map.entry("a", runLog),
            Map.of(runLog, "a"))) {
      assertRefused(new HoldsAny(holder), "field any", "copy");
    }
    assertRefused(wired, "runLog");
    assertRefused(autowired(new Dropped()), "setRunLog");
    assertRefused(new Counts(counts, List.of()), "field counts");
    assertRefused(app.context().getBean(BeanJob.class), "BeanJob", "copy");

    assertThat(queue.submit(() -> runLog).join()).isSameAs(runLog);
    // Only the bean itself is refused, and not every value of its class.
    queue.push(new Holds(new RunLog()));
    queue.push(new Counts(new HashMap<>(), List.of()));
    app.assertOnlyRan();
  }

  @ParameterizedTest
  @ValueSource(strings = {"threaded", "inline"})
  void inMemoryAJobMayHoldABeanOrBeOne(String backend) {
    Queue queue = start(backend);

    queue.push(new Holds(app.context().getBean(RunLog.class)));
    queue.push(app.context().getBean(BeanJob.class));

    app.assertOnlyRan("held", "in one: true");
  }

  static class Nightly {
    @Bean
    QueueCustomizer nightly() {
      return queue ->
          queue
              .schedule("good", Schedule.cron("0 3 * * *"), new Note("a"))
              .schedule("bad", Schedule.cron("0 3 * * *"), new OnRun());
    }
  }

  @Test
  void aScheduledJobIsRefusedAtTheStart() {
    assertThatThrownBy(
            () -> App.with().sources(Nightly.class).run("--siding.backend=threaded").close())
        .rootCause()
        .hasMessageContainingAll("OnRun", "@Transactional");
  }
}

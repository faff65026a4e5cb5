package dev.siding.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.Queues;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/** A service through which a test sees and steers the jobs of one worker, in any process. */
final class Stage {
  private final Consumer<String> audience;
  private final Map<String, CountDownLatch> gates = new ConcurrentHashMap<>();

  Stage(Consumer<String> audience) {
    this.audience = audience;
  }

  static Stage current() {
    return JobContext.current().service(Stage.class);
  }

  void say(String line) {
    audience.accept(line);
  }

  void release(String name) {
    gate(name).countDown();
  }

  /** Waits until the test releases this name. */
  void hold(String name) throws InterruptedException {
    say("holding " + name);
    try {
      gate(name).await();
    } catch (InterruptedException e) {
      say("interrupted " + name);
      throw e;
    }
  }

  /** As {@link #hold}, for a job that ignores interrupts. */
  void holdStubbornly(String name) {
    try {
      hold(name);
    } catch (InterruptedException e) {
      Uninterruptibles.awaitUninterruptibly(gate(name));
    }
  }

  private CountDownLatch gate(String name) {
    return gates.computeIfAbsent(name, any -> new CountDownLatch(1));
  }

  record Quick(String name) implements Job {
    @Override
    public void run() {
      current().say("ran " + name);
    }
  }

  record Held(String name) implements Job {
    @Override
    public void run() throws InterruptedException {
      current().hold(name);
      current().say("ran " + name);
    }
  }

  record Stubborn(String name) implements Job {
    @Override
    public void run() {
      current().holdStubbornly(name);
      current().say("ran " + name);
    }
  }

  /** A worker process, which releases each name that it reads. */
  public static void main(String[] args) throws IOException {
    Stage stage = new Stage(System.out::println);
    Queues.builder().properties(System.getProperties()).service(Stage.class, stage).build();
    System.out.println("ready");
    new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(stage::release);
  }
}

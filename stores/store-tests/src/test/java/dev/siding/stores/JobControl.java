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

/**
 * A service through which a test watches, holds and releases the jobs of one worker, in any
 * process.
 */
final class JobControl {
  private final Consumer<String> output;
  private final Map<String, CountDownLatch> latches = new ConcurrentHashMap<>();

  JobControl(Consumer<String> output) {
    this.output = output;
  }

  static JobControl current() {
    return JobContext.current().service(JobControl.class);
  }

  void say(String line) {
    output.accept(line);
  }

  void release(String name) {
    latch(name).countDown();
  }

  /** Waits until the test releases this name. */
  void hold(String name) throws InterruptedException {
    say("holding " + name);
    try {
      latch(name).await();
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
      Uninterruptibles.awaitUninterruptibly(latch(name));
    }
  }

  private CountDownLatch latch(String name) {
    return latches.computeIfAbsent(name, any -> new CountDownLatch(1));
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
    JobControl control = new JobControl(System.out::println);
    Queues.builder().properties(System.getProperties()).service(JobControl.class, control).build();
    System.out.println("ready");
    new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(control::release);
  }
}

package dev.siding.benchmarks.operations;

import dev.siding.Job;
import dev.siding.benchmarks.application.Backend;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** One line of a backend's table. Its timing makes one call, and returns the nanoseconds. */
record Operation(String name, Set<Backend> backends, Timing timing) {
  interface Timing {
    double nanos(Scene scene) throws Exception;
  }

  /** Gets ready off the clock, and returns what is timed. */
  interface Prepared {
    Job call(Scene scene);
  }

  /** Keeps the compiler from dropping a call whose result is unused. */
  static volatile @Nullable Object kept;

  static Operation prepared(String name, Prepared prepared) {
    return new Operation(name, EnumSet.allOf(Backend.class), scene -> time(prepared.call(scene)));
  }

  static Operation call(String name, Consumer<Scene> call) {
    return prepared(name, scene -> () -> call.accept(scene));
  }

  static Operation read(String name, Function<Scene, Object> read) {
    return call(name, scene -> kept = read.apply(scene));
  }

  static long time(Job call) throws Exception {
    long start = System.nanoTime();
    call.run();
    return System.nanoTime() - start;
  }

  /** Divides the time by the length of the scene's list. */
  Operation perJob() {
    return perJob(scene -> scene.list.size());
  }

  Operation perJob(ToIntFunction<Scene> jobs) {
    return new Operation(
        name + ", a job", backends, scene -> timing.nanos(scene) / jobs.applyAsInt(scene));
  }

  Operation only(Backend first, Backend... others) {
    return new Operation(name, EnumSet.of(first, others), timing);
  }

  /** For what needs a job that waits. */
  Operation notInline() {
    return new Operation(name, EnumSet.complementOf(EnumSet.of(Backend.INLINE)), timing);
  }
}

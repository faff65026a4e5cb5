package dev.siding.benchmarks.operations;

import dev.siding.Job;
import dev.siding.benchmarks.application.Backend;
import dev.siding.fixtures.Relay;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** One row of a backend's table. Its timing makes one call, and returns the nanoseconds. */
record Operation(String name, Set<Backend> backends, Timing timing) {
  interface Timing {
    double nanos(Fixture fixture) throws Exception;
  }

  /** Gets ready off the clock, and returns what is timed. */
  interface Prepared {
    Job call(Fixture fixture);
  }

  /** Keeps the compiler from dropping a call whose result is unused. */
  static volatile @Nullable Object kept;

  /** While this is set, timings return its round trips in place of nanoseconds. */
  static volatile @Nullable Relay counter;

  static Operation prepared(String name, Prepared prepared) {
    return new Operation(
        name, EnumSet.allOf(Backend.class), fixture -> time(prepared.call(fixture)));
  }

  static Operation call(String name, Consumer<Fixture> call) {
    return prepared(name, fixture -> () -> call.accept(fixture));
  }

  static Operation read(String name, Function<Fixture, Object> read) {
    return call(name, fixture -> kept = read.apply(fixture));
  }

  static long time(Job call) throws Exception {
    Relay relay = counter;
    if (relay != null) {
      // The workers are still answering what was done to get ready.
      Thread.sleep(50);
    }
    LongSupplier meter = relay == null ? System::nanoTime : relay::roundTrips;
    long start = meter.getAsLong();
    call.run();
    return meter.getAsLong() - start;
  }

  /** Divides the time by the length of the fixture's list. */
  Operation perJob() {
    return perJob(fixture -> fixture.list.size());
  }

  Operation perJob(ToIntFunction<Fixture> jobs) {
    return new Operation(
        name + ", a job", backends, fixture -> timing.nanos(fixture) / jobs.applyAsInt(fixture));
  }

  Operation only(Backend first, Backend... others) {
    return new Operation(name, EnumSet.of(first, others), timing);
  }

  /** For what needs a job that waits. */
  Operation notInline() {
    return new Operation(name, EnumSet.complementOf(EnumSet.of(Backend.INLINE)), timing);
  }
}

package dev.siding.benchmarks.stored;

import dev.siding.benchmarks.application.Application;
import dev.siding.benchmarks.application.PlainApplication;
import dev.siding.benchmarks.application.StarterApplication;
import dev.siding.benchmarks.application.Wiring;
import java.util.Map;

/** Single pushes through the Spring bean, beside the same in plain Java, to one store. */
public final class StarterCost extends Paired {
  private static final int PUSHES = 50;

  private final Application spring;
  private final Application plain;
  private final boolean transactional;

  public StarterCost(String name, String url, String transactional) {
    Wiring wiring = new Wiring(url, Map.of("siding.workers", "0"));
    spring = new StarterApplication(wiring);
    plain = new PlainApplication(wiring);
    this.transactional = Boolean.parseBoolean(transactional);
  }

  @Override
  double turn(boolean with) {
    Application application = with ? spring : plain;
    long start = System.nanoTime();
    for (int i = 0; i < PUSHES; i++) {
      if (transactional) {
        application.inTransaction(queue -> queue.push(SidingOnStore.PLAIN));
      } else {
        application.queue().push(SidingOnStore.PLAIN);
      }
    }
    return (double) (System.nanoTime() - start) / PUSHES;
  }

  @Override
  public void close() {
    spring.close();
    plain.close();
  }
}

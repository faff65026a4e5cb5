package dev.siding.examples;

import dev.siding.JobFailure;
import dev.siding.Queue;
import dev.siding.Queues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Visits the web server while it is busy. {@code siding.backend} decides where the work runs. */
public final class Demo {
  private Demo() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    // Nagle's algorithm would add 40 ms to the answers.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    try (Queue queue = Queues.builder().errorHandler(Demo::handle).build();
        WebServer server = new WebServer(queue)) {
      Visitor visitor = new Visitor(server.address());
      // Keeps class loading out of the timings.
      visitor.get("/").join();
      visitWhileBusy(visitor);
      System.out.println("\nA request pushes a job that fails:");
      System.out.println(visitor.get("/report").join());
    }
  }

  private static void visitWhileBusy(Visitor visitor) throws InterruptedException {
    System.out.println("\nThe server has one thread. Three slow requests arrive, then two more:");
    List<CompletableFuture<Void>> visits = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      visits.add(visitor.get("/sleep/1").thenAccept(System.out::println));
    }
    Thread.sleep(200);
    for (String path : List.of("/", "/lookup")) {
      visits.add(visitor.get(path).thenAccept(System.out::println));
    }
    visits.forEach(CompletableFuture::join);
  }

  private static void handle(JobFailure failure) {
    System.out.println("The error handler got " + failure.job() + ": " + failure.error());
  }
}

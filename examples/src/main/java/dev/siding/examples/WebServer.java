package dev.siding.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.siding.Job;
import dev.siding.Queue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A web server with one thread, which stays free because all that blocks goes to the queue. */
final class WebServer implements AutoCloseable {
  record SendReport(String address) implements Job {
    @Override
    public void run() throws IOException {
      throw new IOException("the mail server is down");
    }
  }

  private final Queue queue;
  private final HttpServer server;

  WebServer(Queue queue) throws IOException {
    this.queue = queue;
    // Given no executor, HttpServer calls every handler on its one dispatcher thread.
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", exchange -> answer(exchange, 200, "hello"));
    server.createContext("/sleep/", exchange -> answerLater(exchange, () -> sleep(exchange)));
    server.createContext("/lookup", exchange -> answerLater(exchange, WebServer::lookUp));
    server.createContext("/report", this::report);
    server.start();
  }

  InetSocketAddress address() {
    return server.getAddress();
  }

  private static String sleep(HttpExchange exchange) throws InterruptedException {
    int seconds = Integer.parseInt(exchange.getRequestURI().getPath().replace("/sleep/", ""));
    TimeUnit.SECONDS.sleep(seconds);
    return "slept on " + Thread.currentThread().getName();
  }

  private static String lookUp() throws IOException {
    return Arrays.toString(InetAddress.getAllByName("localhost"));
  }

  private void report(HttpExchange exchange) {
    try {
      queue.push(new SendReport("ops@example.com"));
      answer(exchange, 202, "accepted");
    } catch (RuntimeException e) {
      answer(exchange, 500, "push threw: " + e.getMessage());
    }
  }

  private void answerLater(HttpExchange exchange, Callable<String> work) {
    CompletableFuture<String> result = queue.submit(work);
    var unused =
        result.whenComplete(
            (text, error) ->
                answer(
                    exchange, error == null ? 200 : 500, error == null ? text : error.toString()));
  }

  private static void answer(HttpExchange exchange, int status, String text) {
    byte[] body = text.getBytes(UTF_8);
    try (exchange) {
      exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}

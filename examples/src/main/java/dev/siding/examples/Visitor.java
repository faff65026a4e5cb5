package dev.siding.examples;

import com.google.common.net.InetAddresses;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Sends requests to the web server, and times them. */
final class Visitor {
  record Answer(String path, Duration took, int status, String text) {
    @Override
    public String toString() {
      return "GET %-9s %5d ms  %d %s".formatted(path, took.toMillis(), status, text);
    }
  }

  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private final String site;

  Visitor(InetSocketAddress server) {
    site = "http://" + InetAddresses.toUriString(server.getAddress()) + ":" + server.getPort();
  }

  CompletableFuture<Answer> get(String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(site + path)).timeout(Duration.ofMinutes(1)).build();
    long start = System.nanoTime();
    return client
        .sendAsync(request, BodyHandlers.ofString())
        .thenApply(
            response ->
                new Answer(
                    path,
                    Duration.ofNanos(System.nanoTime() - start),
                    response.statusCode(),
                    response.body()));
  }
}

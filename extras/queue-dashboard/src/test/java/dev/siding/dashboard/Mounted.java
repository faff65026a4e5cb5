package dev.siding.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/**
 * The servlet at /shop/jobs in an application, behind a proxy that serves it as /ops/jobs under
 * another Host.
 */
final class Mounted {
  private static final InetSocketAddress LOOPBACK =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private final Server application = new Server(LOOPBACK);
  private final HttpServer proxy = HttpServer.create(LOOPBACK, 0);
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final boolean fetchMetadata;

  /** Without fetch metadata, requests look as they do over plain HTTP to another machine. */
  Mounted(Dashboard dashboard, boolean fetchMetadata) throws Exception {
    this.fetchMetadata = fetchMetadata;
    ServletContextHandler context = new ServletContextHandler("/shop");
    context.addServlet(dashboard.servlet(), "/jobs/*");
    application.setHandler(context);
    application.start();
    proxy.createContext("/ops/", this::forward);
    proxy.createContext("/elsewhere", this::foreignForm);
    proxy.start();
  }

  URI uri() {
    return URI.create("http://127.0.0.1:" + proxy.getAddress().getPort() + "/ops/jobs");
  }

  /** A page of another origin, whose button asks the dashboard to resume the mail queue. */
  URI elsewhere() {
    return URI.create("http://localhost:" + proxy.getAddress().getPort() + "/elsewhere");
  }

  private void foreignForm(HttpExchange exchange) throws IOException {
    String page =
        """
        <!doctype html><link rel="icon" href="data:,">
        <form method="post" action="%s/change?action=resume&id=mail"><button>Resume</button></form>
        """
            .formatted(uri());
    exchange.getResponseHeaders().add("Content-Type", "text/html");
    exchange.sendResponseHeaders(200, 0);
    exchange.getResponseBody().write(page.getBytes(UTF_8));
    exchange.close();
  }

  private void forward(HttpExchange exchange) throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(
                application
                    .getURI()
                    .resolve(exchange.getRequestURI().toString().replaceFirst("/ops/", "/shop/")))
            .method(
                exchange.getRequestMethod(),
                HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()));
    for (String name :
        List.of("Content-Type", "Origin", fetchMetadata ? "Sec-Fetch-Site" : "Host")) {
      exchange
          .getRequestHeaders()
          .getOrDefault(name, List.of())
          .forEach(value -> request.header(name.equals("Host") ? "X-Forwarded-Host" : name, value));
    }
    HttpResponse<byte[]> response =
        client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray()).join();
    response.headers().map().forEach(exchange.getResponseHeaders()::put);
    exchange.getResponseHeaders().remove("Transfer-Encoding");
    exchange.sendResponseHeaders(
        response.statusCode(), response.body().length == 0 ? -1 : response.body().length);
    exchange.getResponseBody().write(response.body());
    exchange.close();
  }

  void stop() throws Exception {
    proxy.stop(0);
    application.stop();
  }
}

package dev.siding.dashboard;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import dev.siding.QueueException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/**
 * The dashboard alone, on embedded Jetty. Needs {@code org.eclipse.jetty.ee10:jetty-ee10-servlet}.
 */
public final class DashboardServer implements AutoCloseable {
  private final Server server = new Server();
  private final ServerConnector connector;
  private final String path;

  private DashboardServer(Dashboard dashboard, InetSocketAddress address) {
    checkArgument(!address.isUnresolved(), "The host %s is unknown.", address.getHostString());
    boolean loopback = address.getAddress().isLoopbackAddress();
    checkArgument(
        loopback || dashboard.hasCredentials(),
        "The dashboard listens on %s only with credentials, since others could reach it there.",
        address.getHostString());
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    connector = new ServerConnector(server, new HttpConnectionFactory(http));
    connector.setHost(address.getAddress().getHostAddress());
    connector.setPort(address.getPort());
    ServletContextHandler context = new ServletContextHandler();
    if (dashboard.hasCredentials()) {
      path = "/";
      context.addServlet(dashboard.servlet(), "/*");
    } else {
      // In the path, since a browser would send a cookie to every other port of this machine too.
      path = "/" + newToken() + "/";
      context.addServlet(dashboard.loopbackServlet(), path + "*");
      context.addServlet(new WithoutToken(), "/");
    }
    server.addConnector(connector);
    server.setHandler(context);
  }

  private static String newToken() {
    byte[] token = new byte[16];
    new SecureRandom().nextBytes(token);
    return HexFormat.of().formatHex(token);
  }

  @SuppressWarnings("serial") // Never serialised.
  private static final class WithoutToken extends HttpServlet {
    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      response.setStatus(HttpServletResponse.SC_FORBIDDEN);
      response.setContentType("text/plain;charset=utf-8");
      response
          .getWriter()
          .println(
              "Open the whole address that this dashboard gave when it started. It holds a token,"
                  + " which is new at each start.");
    }
  }

  /** Listens on loopback. Port 0 takes a free one. */
  public static DashboardServer start(Dashboard dashboard, int port) {
    return start(dashboard, new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
  }

  /** Any address but loopback is refused unless the dashboard has credentials. */
  public static DashboardServer start(Dashboard dashboard, InetSocketAddress address) {
    DashboardServer started = new DashboardServer(dashboard, address);
    try {
      started.server.start();
      return started;
    } catch (Exception e) {
      started.close();
      throw new QueueException(
          "The dashboard cannot listen on "
              + address.getHostString()
              + ":"
              + address.getPort()
              + ": "
              + Strings.nullToEmpty(Throwables.getRootCause(e).getMessage()),
          e);
    }
  }

  /** The address of its first page. Without credentials, it holds the token that lets one in. */
  public URI uri() {
    return URI.create(
        "http://" + HostAndPort.fromParts(connector.getHost(), connector.getLocalPort()) + path);
  }

  @Override
  public void close() {
    try {
      server.stop();
    } catch (Exception e) {
      throw new QueueException("The dashboard did not stop.", e);
    }
  }
}

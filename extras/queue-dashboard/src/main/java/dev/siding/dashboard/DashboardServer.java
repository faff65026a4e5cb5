package dev.siding.dashboard;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import dev.siding.QueueException;
import dev.siding.internal.Text;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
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
    context.addServlet(
        dashboard.hasCredentials() ? dashboard.servlet() : dashboard.loopbackServlet(), "/*");
    server.addConnector(connector);
    server.setHandler(context);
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
              + Text.message(Throwables.getRootCause(e)),
          e);
    }
  }

  /** The address of its first page. */
  public URI uri() {
    return URI.create(
        "http://" + HostAndPort.fromParts(connector.getHost(), connector.getLocalPort()) + "/");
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

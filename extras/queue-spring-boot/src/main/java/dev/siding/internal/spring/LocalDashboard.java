package dev.siding.internal.spring;

import com.google.common.net.InetAddresses;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * The dashboard that only {@code server.address} guards. A container that runs a war ignores that
 * setting, and so does a second connector.
 */
@SuppressWarnings("serial") // Never serialised.
final class LocalDashboard extends HttpServlet {
  private final HttpServlet dashboard;

  LocalDashboard(HttpServlet dashboard) {
    this.dashboard = dashboard;
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws ServletException, IOException {
    if (InetAddresses.forString(request.getLocalAddr()).isLoopbackAddress()) {
      dashboard.service(request, response);
    } else {
      response.sendError(
          HttpServletResponse.SC_FORBIDDEN,
          "This dashboard has no login, so it answers only on loopback. Give it credentials.");
    }
  }
}

package dev.siding.internal.spring;

import dev.siding.dashboard.Dashboard;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import org.springframework.security.web.csrf.CsrfToken;

/** The dashboard behind Spring Security, whose rules may have left its path open by oversight. */
@SuppressWarnings("serial") // Never serialised.
final class SecuredDashboard extends HttpServlet {
  private final HttpServlet dashboard;
  private final boolean needsLogin;

  SecuredDashboard(HttpServlet dashboard, boolean needsLogin) {
    this.dashboard = dashboard;
    this.needsLogin = needsLogin;
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws ServletException, IOException {
    if (needsLogin && request.getUserPrincipal() == null) {
      response.setStatus(HttpServletResponse.SC_FORBIDDEN);
      response.setContentType("text/plain;charset=utf-8");
      response
          .getWriter()
          .println(
              "The dashboard is only for those who have logged in. Have Spring Security require a"
                  + " role for its path.");
      return;
    }
    if (request.getAttribute(CsrfToken.class.getName()) instanceof CsrfToken token) {
      request.setAttribute(
          Dashboard.FORM_FIELDS, Map.of(token.getParameterName(), token.getToken()));
    }
    dashboard.service(request, response);
  }
}

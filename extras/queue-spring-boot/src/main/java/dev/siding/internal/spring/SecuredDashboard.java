package dev.siding.internal.spring;

import dev.siding.dashboard.Dashboard;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.security.access.hierarchicalroles.NullRoleHierarchy;
import org.springframework.security.access.hierarchicalroles.RoleHierarchy;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.GrantedAuthority;
import org.springframework.security.web.csrf.CsrfToken;

/** The dashboard behind Spring Security, whose rules may have left its path open by oversight. */
@SuppressWarnings("serial") // Never serialised.
final class SecuredDashboard extends HttpServlet {
  private final HttpServlet dashboard;
  private final @Nullable String role;
  private final RoleHierarchy hierarchy;

  SecuredDashboard(HttpServlet dashboard, @Nullable String role, ApplicationContext context) {
    this.dashboard = dashboard;
    this.role = role;
    hierarchy = context.getBeanProvider(RoleHierarchy.class).getIfUnique(NullRoleHierarchy::new);
  }

  /** An authority of that very name counts too, since not every application has roles. */
  private boolean has(String wanted, HttpServletRequest request) {
    return request.getUserPrincipal() instanceof Authentication user
        && (request.isUserInRole(wanted)
            || hierarchy.getReachableGrantedAuthorities(user.getAuthorities()).stream()
                .map(GrantedAuthority::getAuthority)
                .anyMatch(name -> wanted.equals(name) || ("ROLE_" + wanted).equals(name)));
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws ServletException, IOException {
    if (role != null && !has(role, request)) {
      response.setStatus(HttpServletResponse.SC_FORBIDDEN);
      response.setContentType("text/plain;charset=utf-8");
      response
          .getWriter()
          .println(
              "The dashboard is only for those who have logged in with the role that"
                  + " siding.dashboard.role names, by default ADMIN.");
      return;
    }
    if (request.getAttribute(CsrfToken.class.getName()) instanceof CsrfToken token) {
      request.setAttribute(
          Dashboard.FORM_FIELDS, Map.of(token.getParameterName(), token.getToken()));
    }
    dashboard.service(request, response);
  }
}

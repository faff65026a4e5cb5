package dev.siding.dashboard;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.siding.QueueAdmin;
import dev.siding.internal.dashboard.Access;
import dev.siding.internal.dashboard.DashboardServlet;
import jakarta.servlet.http.HttpServlet;

/**
 * Web pages to inspect and manage a queue. Immutable. Nothing is served until it is mounted or
 * started.
 */
public final class Dashboard {
  /** A request attribute: a map of hidden fields to put in each form, such as a CSRF token. */
  public static final String FORM_FIELDS = "dev.siding.dashboard.form-fields";

  private final QueueAdmin admin;
  private final Access access;

  private Dashboard(QueueAdmin admin, Access access) {
    this.admin = admin;
    this.access = access;
  }

  public static Dashboard of(QueueAdmin admin) {
    return new Dashboard(requireNonNull(admin, "admin"), new Access(false, null, false));
  }

  /** Shows no buttons, and refuses every change. */
  public Dashboard readOnly() {
    return new Dashboard(admin, new Access(true, access.login(), false));
  }

  /** Asks for this user and password, by HTTP basic authentication. Use TLS in front of it. */
  public Dashboard credentials(String user, String password) {
    checkArgument(
        !user.isBlank() && !user.contains(":"),
        "The dashboard's user must not be empty or hold a colon.");
    checkArgument(!password.isBlank(), "The dashboard's password must not be empty.");
    return new Dashboard(
        admin, new Access(access.readOnly(), new Access.Login(user, password), false));
  }

  /** A servlet to map to a path that ends in {@code /*}, behind the application's own login. */
  public HttpServlet servlet() {
    return new DashboardServlet(admin, access);
  }

  /** As {@link #servlet}, but it answers only to localhost's names. */
  HttpServlet loopbackServlet() {
    return new DashboardServlet(admin, new Access(access.readOnly(), access.login(), true));
  }

  boolean hasCredentials() {
    return access.login() != null;
  }
}

package dev.siding.internal.spring;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.siding.QueueException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/** {@code siding.dashboard.*}. */
@ConfigurationProperties(prefix = "siding.dashboard", ignoreUnknownFields = false)
record DashboardProperties(
    @Nullable String path,
    @Nullable String user,
    @Nullable String password,
    @Nullable String role,
    boolean readOnly) {
  DashboardProperties {
    user = user == null ? null : user.strip();
    password = password == null ? null : password.strip();
    role = role == null ? null : role.strip();
    if (role != null && (role.isEmpty() || role.contains(","))) {
      throw new QueueException("siding.dashboard.role must name one role, such as ADMIN.");
    }
    if ((user == null) != (password == null)) {
      throw new QueueException(
          "siding.dashboard.user and siding.dashboard.password go together. Give both, or"
              + " neither.");
    }
    if (password != null && password.matches("\\$\\{.*}")) {
      // Boot passes on a placeholder that it cannot resolve, and anyone can guess that.
      throw new QueueException(
          "siding.dashboard.password is a placeholder that has no value. Set the variable that it"
              + " names.");
    }
  }

  /** Null if the dashboard's own login is to be its only guard. */
  @Nullable String requiredRole() {
    return role == null && user == null ? "ADMIN" : role;
  }

  /** The servlet's mapping. */
  String mapping() {
    String trimmed = CharMatcher.anyOf("/* \t").trimFrom(Strings.nullToEmpty(path));
    if (!trimmed.matches("[\\w.~-]+(/[\\w.~-]+)*")
        || trimmed.equalsIgnoreCase("true")
        || trimmed.equalsIgnoreCase("false")) {
      throw new QueueException(
          "siding.dashboard.path must be a path of its own, such as /admin/jobs. Leave it empty for"
              + " no dashboard.");
    }
    return "/" + trimmed + "/*";
  }

  // A record would show the password.
  @Override
  public String toString() {
    return "siding.dashboard.*";
  }
}

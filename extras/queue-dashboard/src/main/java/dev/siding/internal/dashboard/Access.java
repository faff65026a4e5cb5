package dev.siding.internal.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import jakarta.servlet.http.HttpServletRequest;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Who may read, and who may change.
 *
 * @param loopbackOnly whether the Host header must name this machine, which stops DNS rebinding
 */
public record Access(boolean readOnly, @Nullable Login login, boolean loopbackOnly) {
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[(::1|0:0:0:0:0:0:0:1)])(:\\d+)?");

  /** A user and a password, as the header that carries them. */
  public static final class Login {
    private final byte[] header;

    public Login(String user, String password) {
      header =
          ("Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)))
              .getBytes(UTF_8);
    }
  }

  void checkRead(HttpServletRequest request) {
    if (loopbackOnly && !LOOPBACK.matcher(header(request, "Host")).matches()) {
      throw new HttpError(
          403,
          "This dashboard answers only to localhost. To reach it by another name, give it"
              + " credentials.");
    }
    if (login != null
        && !MessageDigest.isEqual(header(request, "Authorization").getBytes(UTF_8), login.header)) {
      throw new HttpError(401, "Log in to see the dashboard.");
    }
  }

  void checkChange(HttpServletRequest request) {
    if (readOnly) {
      throw new HttpError(403, "This dashboard is read-only.");
    }
    if (!isSameOrigin(request)) {
      throw new HttpError(
          403,
          "A change must come from the dashboard's own pages. A proxy in front of it must pass on"
              + " Host or X-Forwarded-Host.");
    }
  }

  /**
   * The browser's own word holds whatever a load balancer rewrites, but is sent only over TLS or to
   * localhost.
   */
  private static boolean isSameOrigin(HttpServletRequest request) {
    String site = header(request, "Sec-Fetch-Site");
    if (!site.isEmpty()) {
      return site.equals("same-origin");
    }
    String origin = header(request, "Origin").replaceFirst("^https?://", "");
    String forwarded = header(request, "X-Forwarded-Host").replaceFirst(",.*", "").strip();
    return !origin.isEmpty()
        && (origin.equalsIgnoreCase(header(request, "Host")) || origin.equalsIgnoreCase(forwarded));
  }

  private static String header(HttpServletRequest request, String name) {
    return Strings.nullToEmpty(request.getHeader(name));
  }
}

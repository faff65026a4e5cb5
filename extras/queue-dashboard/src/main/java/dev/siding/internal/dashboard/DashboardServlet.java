package dev.siding.internal.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import dev.siding.QueueAdmin;
import dev.siding.QueueException;
import dev.siding.dashboard.Dashboard;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;

/**
 * Serves the pages, their assets and their buttons. All pages lie side by side, so every link is
 * relative.
 */
@SuppressWarnings("serial") // Never serialised.
public final class DashboardServlet extends HttpServlet {
  private static final ImmutableMap<String, String> HEADERS =
      ImmutableMap.of(
          "Content-Security-Policy",
              "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src"
                  + " 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
          "X-Content-Type-Options", "nosniff",
          "Referrer-Policy", "same-origin",
          "Cache-Control", "no-store");
  private static final ImmutableMap<String, String> ASSETS =
      ImmutableMap.of(
          "assets/siding.css", "text/css",
          "assets/siding.js", "text/javascript",
          "assets/icon.svg", "image/svg+xml",
          "assets/uplot/uPlot.min.css", "text/css",
          "assets/uplot/uPlot.iife.min.js", "text/javascript");

  private final TemplateEngine templates =
      TemplateEngine.createPrecompiled(
          null,
          ContentType.Html,
          DashboardServlet.class.getClassLoader(),
          "dev.siding.internal.templates");
  private final Access access;
  private final Pages pages;
  private final Actions actions;

  public DashboardServlet(QueueAdmin admin, Access access) {
    this.access = access;
    this.pages = new Pages(admin);
    this.actions = new Actions(admin);
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    HEADERS.forEach(response::setHeader);
    request.setCharacterEncoding("UTF-8");
    try {
      access.checkRead(request);
      answer(request, response);
    } catch (HttpError e) {
      problem(response, e.status, e);
    } catch (IllegalArgumentException | UnsupportedOperationException e) {
      problem(response, HttpServletResponse.SC_BAD_REQUEST, e);
    } catch (QueueException e) {
      problem(response, HttpServletResponse.SC_SERVICE_UNAVAILABLE, e);
    }
  }

  private void answer(HttpServletRequest request, HttpServletResponse response) throws IOException {
    String path = request.getPathInfo();
    Query query = new Query(request);
    if (path == null) {
      String uri = request.getRequestURI();
      if (uri.endsWith("/")) {
        throw new HttpError(500, "Map the dashboard's servlet to a path that ends in /*.");
      }
      redirect(response, "./" + uri.substring(uri.lastIndexOf('/') + 1) + "/");
    } else if (request.getMethod().equals("POST") && path.equals("/change")) {
      access.checkChange(request);
      String next = actions.perform(query);
      pages.changed();
      redirect(response, next);
    } else if (!List.of("GET", "HEAD").contains(request.getMethod()) || path.equals("/change")) {
      throw new HttpError(405, "Pages take GET, and changes POST.");
    } else if (ASSETS.containsKey(path.substring(1))) {
      asset(response, path.substring(1));
    } else {
      String page = path.equals("/") ? "overview" : path.substring(1);
      render(
          response,
          new PageContext(
              page,
              access.readOnly(),
              Actions.notice(query),
              request.getAttribute(Dashboard.FORM_FIELDS) instanceof Map<?, ?> fields
                  ? fields
                  : Map.of()),
          pages.model(page, query));
    }
  }

  /** Not sendRedirect, which would put in the host and scheme from behind the load balancer. */
  private static void redirect(HttpServletResponse response, String relative) {
    response.setStatus(HttpServletResponse.SC_SEE_OTHER);
    response.setHeader("Location", relative);
  }

  private static void asset(HttpServletResponse response, String name) throws IOException {
    response.setContentType(ASSETS.get(name) + ";charset=utf-8");
    response.setHeader("Cache-Control", "private, max-age=600");
    try (InputStream in = requireNonNull(DashboardServlet.class.getResourceAsStream(name), name)) {
      in.transferTo(response.getOutputStream());
    }
  }

  private void problem(HttpServletResponse response, int status, RuntimeException why)
      throws IOException {
    response.setStatus(status);
    if (status == HttpServletResponse.SC_UNAUTHORIZED) {
      response.setHeader("WWW-Authenticate", "Basic realm=\"Siding\", charset=\"UTF-8\"");
    }
    render(
        response,
        new PageContext("problem", true, "", Map.of()),
        Map.of("message", Strings.nullToEmpty(why.getMessage())));
  }

  private void render(HttpServletResponse response, PageContext context, Map<String, Object> model)
      throws IOException {
    StringOutput html = new StringOutput();
    templates.render(
        context.page() + ".jte",
        ImmutableMap.<String, Object>builder().putAll(model).put("context", context).buildOrThrow(),
        html);
    response.setContentType("text/html;charset=utf-8");
    response.getOutputStream().write(html.toString().getBytes(UTF_8));
  }
}

package dev.siding.internal.dashboard;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Enums;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import dev.siding.JobState;
import dev.siding.admin.JobFilter;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** A request's parameters, and links that carry some. */
public final class Query {
  private final HttpServletRequest request;

  Query(HttpServletRequest request) {
    this.request = request;
  }

  /** Empty if it is not there. */
  public String get(String name) {
    return Strings.nullToEmpty(request.getParameter(name));
  }

  private Optional<String> find(String name) {
    return Optional.of(get(name).strip()).filter(value -> !value.isEmpty());
  }

  JobFilter filter() {
    JobFilter filter =
        JobFilter.in(
            Enums.getIfPresent(JobState.class, Ascii.toUpperCase(find("state").orElse("ready")))
                .toJavaUtil()
                .orElseThrow(() -> new HttpError(400, "There is no such state.")));
    filter = find("queue").map(filter::queue).orElse(filter);
    filter = find("type").map(filter::type).orElse(filter);
    filter = find("worker").map(filter::worker).orElse(filter);
    filter = find("after").map(filter::after).orElse(filter);
    filter = get("error").isEmpty() ? filter : filter.error(get("error"));
    List<String> meta = Splitter.on('=').limit(2).trimResults().splitToList(get("meta"));
    checkArgument(meta.size() == 2 || meta.get(0).isEmpty(), "Write meta as key=value.");
    return meta.size() == 2 ? filter.meta(meta.get(0), meta.get(1)) : filter;
  }

  /** This list, with one parameter changed. */
  public String jobsWith(String name, String value) {
    List<String> pairs = new ArrayList<>();
    for (String kept : List.of("state", "queue", "type", "meta", "error", "worker", "after")) {
      Collections.addAll(
          pairs, kept, kept.equals(name) ? value : kept.equals("after") ? "" : get(kept));
    }
    return link("jobs", pairs.toArray(String[]::new));
  }

  /** Relative, so that it holds under any path and behind any proxy. Empty values are left out. */
  public static String link(String page, String... namesAndValues) {
    StringJoiner link = new StringJoiner("&", page + "?", "").setEmptyValue(page);
    for (int i = 0; i < namesAndValues.length; i += 2) {
      if (!namesAndValues[i + 1].isEmpty()) {
        link.add(namesAndValues[i] + "=" + URLEncoder.encode(namesAndValues[i + 1], UTF_8));
      }
    }
    return link.toString();
  }
}

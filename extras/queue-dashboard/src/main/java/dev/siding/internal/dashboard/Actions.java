package dev.siding.internal.dashboard;

import com.google.common.primitives.Longs;
import dev.siding.JobState;
import dev.siding.QueueAdmin;
import dev.siding.admin.JobFilter;
import java.util.List;
import java.util.function.Consumer;

/** What the buttons do. Each says which page to show next. */
record Actions(QueueAdmin admin) {
  String perform(Query form) {
    String action = form.get("action");
    String id = form.get("id");
    return switch (action) {
      case "retry" -> done("job", id, "retried", admin.retry(id) ? 1 : 0);
      case "cancel" -> done("job", id, "cancelled", admin.cancel(id) ? 1 : 0);
      case "delete" ->
          admin.delete(id) ? done("dead", "", "deleted", 1) : done("job", id, "deleted", 0);
      case "retry-all" -> done("dead", "", "retried", admin.retryAll(group(form), jobs -> {}));
      case "delete-all" -> done("dead", "", "deleted", admin.deleteAll(group(form), jobs -> {}));
      case "run-now" -> done("schedules", "", "requested", admin.runNow(id) ? 1 : 0);
      case "pause", "resume" -> {
        Consumer<String> change = action.equals("pause") ? admin::pause : admin::resume;
        change.accept(id);
        yield "./";
      }
      default -> throw new HttpError(400, "There is no such action.");
    };
  }

  private static JobFilter group(Query form) {
    return JobFilter.in(JobState.DEAD).type(form.get("id")).error(form.get("error"));
  }

  private static String done(String page, String id, String what, long jobs) {
    return Query.link(page, "id", id, "did", what, "n", Long.toString(jobs));
  }

  /**
   * What the last change did, or nothing. Only known words are shown, since anyone can write a
   * link.
   */
  static String notice(Query query) {
    String did = query.get("did");
    Long jobs = Longs.tryParse(query.get("n"));
    if (jobs == null || !List.of("retried", "cancelled", "deleted", "requested").contains(did)) {
      return "";
    }
    if (jobs == 0) {
      return "Nothing was " + did + ". It may have changed since the page was shown.";
    }
    return did.equals("requested")
        ? "A worker will push its job within a few seconds."
        : Format.number(jobs) + (jobs == 1 ? " job was " : " jobs were ") + did + ".";
  }
}

package dev.siding.test;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.siding.JobInfo;
import dev.siding.QueueAdmin;
import dev.siding.admin.JobFilter;
import dev.siding.admin.JobPage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads a list to its end. */
final class Pages {
  private Pages() {}

  static List<JobInfo> all(QueueAdmin admin, JobFilter filter) {
    List<JobInfo> jobs = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    JobPage page = admin.list(filter);
    while (true) {
      assertTrue(page.jobs().size() <= filter.limit(), "A page is longer than its limit.");
      jobs.addAll(page.jobs());
      if (page.next().isEmpty()) {
        return jobs;
      }
      assertTrue(seen.add(page.next().get()), "The pages go round in a circle.");
      page = admin.list(filter.after(page.next().get()));
    }
  }
}

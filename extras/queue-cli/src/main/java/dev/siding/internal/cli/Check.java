package dev.siding.internal.cli;

import com.google.common.collect.ImmutableMap;
import dev.siding.internal.engine.AdminClient;
import dev.siding.internal.store.Unreadable;
import dev.siding.internal.support.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Finds, before a deploy, the stored jobs that the new build could not run. */
@Command(
    name = "check",
    description =
        "Read every job that may yet run with a new build's classes, and name those that it would"
            + " strand.")
final class Check extends StoreCommand.WithAdmin {
  private static final int MOST_EXAMPLES = 5;
  private static final int MOST_GROUPS = 1000;

  /** Jobs of one class that fail in one way. */
  static final class Stranded {
    public final String type;
    public final String problem;
    public final List<String> examples = new ArrayList<>();
    public long jobs;

    Stranded(String type, String problem) {
      this.type = type;
      this.problem = problem;
    }
  }

  @Mixin ClassPath classPath = new ClassPath();

  @Override
  public Integer call() {
    classPath.use();
    return super.call();
  }

  @Override
  int run(AdminClient client, Terminal terminal) {
    Map<List<String>, Stranded> groups = new LinkedHashMap<>();
    AtomicLong read = new AtomicLong();
    client.check(
        (id, unreadable) -> {
          terminal.progress(read.incrementAndGet());
          unreadable.ifPresent(job -> add(groups, id, job));
        });
    if (json) {
      terminal.json(ImmutableMap.of("checked", read.get(), "stranded", groups.values()));
    } else {
      for (Stranded group : groups.values()) {
        terminal.line(
            group.type
                + ": "
                + Terminal.jobs(group.jobs)
                + ", such as "
                + String.join(", ", group.examples));
        terminal.block(group.problem);
      }
      terminal.line(
          Terminal.jobs(read.get())
              + " checked; "
              + Terminal.jobs(groups.values().stream().mapToLong(group -> group.jobs).sum())
              + " would be stranded.");
    }
    return groups.isEmpty() ? 0 : Siding.FAILED;
  }

  private static void add(Map<List<String>, Stranded> groups, String id, Unreadable job) {
    String problem =
        job.classMissing()
            ? "The build has no such class. If it was renamed, name its successor in"
                + " siding.aliases."
            : Text.message(job.why());
    Stranded group =
        groups.computeIfAbsent(
            List.of(job.type(), groups.size() < MOST_GROUPS ? problem : ""),
            key -> new Stranded(job.type(), problem));
    if (group.jobs++ < MOST_EXAMPLES) {
      group.examples.add(id);
    }
  }
}

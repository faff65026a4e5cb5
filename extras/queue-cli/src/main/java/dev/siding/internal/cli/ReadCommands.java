package dev.siding.internal.cli;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.QueueException;
import dev.siding.admin.JobFilter;
import dev.siding.admin.JobPage;
import dev.siding.admin.QueueInfo;
import dev.siding.admin.WorkerInfo;
import dev.siding.internal.dashboard.Format;
import dev.siding.internal.engine.AdminClient;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that only read. */
final class ReadCommands {
  private ReadCommands() {}

  @Command(
      name = "stats",
      description = "Count each queue's jobs, and say what is wrong, if anything.")
  static final class Stats extends StoreCommand.WithAdmin {
    @Override
    int run(AdminClient client, Terminal terminal) {
      List<QueueInfo> queues = client.admin().queues();
      List<WorkerInfo> workers = client.admin().workers();
      List<String> trouble = client.admin().trouble();
      if (json) {
        terminal.json(ImmutableMap.of("queues", queues, "workers", workers, "trouble", trouble));
        return 0;
      }
      List<List<String>> rows =
          new ArrayList<>(List.of(row("QUEUE", JobState::name, "OLDEST READY")));
      queues.forEach(
          queue ->
              rows.add(
                  row(
                      queue.name() + (queue.paused() ? " (paused)" : ""),
                      state -> Format.count(queue, state),
                      queue.count(JobState.READY) == 0
                          ? "-"
                          : Format.duration(queue.longestWait()))));
      terminal.table(rows);
      if (queues.stream()
          .anyMatch(queue -> Arrays.stream(JobState.values()).anyMatch(queue::isCapped))) {
        terminal.line("A count with + is capped: there are at least that many.");
      }
      terminal.line("");
      terminal.line(
          "Worker processes: " + workers.stream().filter(worker -> !worker.lost()).count());
      trouble.forEach(cause -> terminal.line("Trouble: " + cause));
      return 0;
    }

    private static List<String> row(String first, Function<JobState, String> cell, String last) {
      return ImmutableList.<String>builder()
          .add(first)
          .addAll(Arrays.stream(JobState.values()).map(cell).toList())
          .add(last)
          .build();
    }
  }

  @Command(name = "list", description = "List jobs: the ready ones, unless --state says otherwise.")
  static final class ListJobs extends StoreCommand.WithAdmin {
    @Mixin Selection selection = new Selection();

    @Option(
        names = "--limit",
        paramLabel = "N",
        description = "At most this many, up to 1000. The default is 50.")
    int limit = 50;

    @Option(
        names = "--after",
        paramLabel = "CURSOR",
        description = "Go on from where an earlier list ended.")
    @Nullable String after;

    @Override
    int run(AdminClient client, Terminal terminal) {
      JobFilter filter = selection.filter().limit(limit);
      JobPage page = client.admin().list(after == null ? filter : filter.after(after));
      if (json) {
        terminal.json(
            ImmutableMap.of(
                "jobs",
                page.jobs().stream().map(ReadCommands::fields).toList(),
                "next",
                page.next()));
        return 0;
      }
      List<List<String>> rows =
          new ArrayList<>(List.of(List.of("ID", "TYPE", "QUEUE", "ATTEMPTS", "WHEN", "ARGUMENTS")));
      page.jobs()
          .forEach(
              job ->
                  rows.add(
                      List.of(
                          job.id(),
                          Format.type(job.type()),
                          job.queue(),
                          Integer.toString(job.attempts()),
                          Format.relative(Format.timeOf(job)),
                          Ascii.truncate(job.arguments(), 60, "..."))));
      terminal.table(rows);
      page.next().ifPresent(next -> terminal.note("There may be more. Add --after=" + next));
      return 0;
    }
  }

  private static Map<String, Object> fields(JobInfo job) {
    return ImmutableMap.<String, Object>builder()
        .put("id", job.id())
        .put("type", job.type())
        .put("state", job.state())
        .put("queue", job.queue())
        .put("priority", job.options().priority())
        .put("attempts", job.attempts())
        .put("pushedAt", job.pushedAt())
        .put("dueAt", job.dueAt())
        .put("startedAt", job.startedAt())
        .put("endedAt", job.endedAt())
        .put("worker", job.worker())
        .put("progress", job.progress())
        .put("result", job.result())
        .put("meta", job.meta())
        .put("options", job.options().toString())
        .put("arguments", job.arguments())
        .put("errors", job.errors())
        .buildOrThrow();
  }

  /** A command about one job, which must exist. */
  abstract static class OneJob extends StoreCommand.WithAdmin {
    @Parameters(paramLabel = "ID", description = "The job's id.")
    String id = "";

    abstract void print(JobInfo job, String why, Terminal terminal);

    @Override
    final int run(AdminClient client, Terminal terminal) {
      String why = client.admin().why(id);
      print(client.admin().info(id).orElseThrow(() -> new QueueException(why)), why, terminal);
      return 0;
    }
  }

  @Command(
      name = "show",
      description = "Show one job, with its arguments and every failed attempt.")
  static final class ShowJob extends OneJob {
    @Override
    void print(JobInfo job, String why, Terminal terminal) {
      Map<String, Object> fields = new LinkedHashMap<>(fields(job));
      fields.put("why", why);
      if (json) {
        terminal.json(fields);
        return;
      }
      fields.keySet().removeAll(List.of("errors", "meta"));
      fields.values().removeIf(Optional.empty()::equals);
      terminal.table(
          fields.entrySet().stream()
              .map(
                  field ->
                      List.of(
                          field.getKey(),
                          String.valueOf(
                              field.getValue() instanceof Optional<?> some
                                  ? some.orElseThrow()
                                  : field.getValue())))
              .toList());
      for (JobInfo.FailedAttempt error : job.errors()) {
        terminal.line("");
        terminal.line("Attempt " + error.attempt() + " failed at " + error.at() + ":");
        terminal.block(
            error.stackTrace().isEmpty()
                ? error.type() + ": " + error.message()
                : error.stackTrace());
      }
    }
  }

  @Command(name = "why", description = "Say why a job is not running.")
  static final class Why extends OneJob {
    @Override
    void print(JobInfo job, String why, Terminal terminal) {
      if (json) {
        terminal.json(ImmutableMap.of("id", job.id(), "state", job.state(), "why", why));
      } else {
        terminal.line(why);
      }
    }
  }
}

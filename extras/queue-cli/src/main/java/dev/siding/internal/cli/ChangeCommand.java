package dev.siding.internal.cli;

import com.google.common.collect.ImmutableMap;
import dev.siding.QueueAdmin;
import dev.siding.admin.JobFilter;
import dev.siding.internal.dashboard.Format;
import dev.siding.internal.engine.AdminClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.LongConsumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * A command that changes jobs: those named by id, or all that --state and the other filters match.
 */
abstract class ChangeCommand extends StoreCommand.WithAdmin {
  /** As {@link QueueAdmin#retryAll}. */
  private interface Bulk {
    long apply(QueueAdmin admin, JobFilter filter, LongConsumer progress);
  }

  @Parameters(paramLabel = "ID", description = "The jobs' ids. Or pick jobs with --state.")
  List<String> ids = new ArrayList<>();

  @Mixin Selection selection = new Selection();

  private final String done;
  private final BiPredicate<QueueAdmin, String> one;
  private final Bulk all;

  private ChangeCommand(String done, BiPredicate<QueueAdmin, String> one, Bulk all) {
    this.done = done;
    this.one = one;
    this.all = all;
  }

  /** Whether to go ahead with all that the filter matches. */
  boolean confirm(Terminal terminal) {
    return true;
  }

  @Override
  public final Integer call() {
    if (ids.isEmpty() == (selection.state == null) || (!ids.isEmpty() && selection.isNarrowed())) {
      throw usage("Give the jobs' ids, or else --state with any other filters.");
    }
    return super.call();
  }

  @Override
  final int run(AdminClient client, Terminal terminal) {
    QueueAdmin admin = client.admin();
    if (ids.isEmpty() && !confirm(terminal)) {
      terminal.note("Nothing was " + done + ".");
      return Siding.FAILED;
    }
    List<String> refused = ids.stream().distinct().filter(id -> !one.test(admin, id)).toList();
    refused.forEach(id -> terminal.note("Not " + done + ": " + admin.why(id)));
    long changed =
        ids.isEmpty()
            ? all.apply(admin, selection.filter(), terminal::progress)
            : Set.copyOf(ids).size() - refused.size();
    if (json) {
      terminal.json(ImmutableMap.of(done, changed, "refused", refused));
    } else {
      terminal.line(Terminal.jobs(changed) + " " + done + ".");
    }
    return refused.isEmpty() ? 0 : Siding.FAILED;
  }

  @Command(
      name = "retry",
      description = "Give dead or cancelled jobs fresh attempts, or run scheduled ones now.")
  static final class Retry extends ChangeCommand {
    Retry() {
      super("retried", QueueAdmin::retry, QueueAdmin::retryAll);
    }
  }

  @Command(name = "cancel", description = "Cancel jobs. Running ones are interrupted.")
  static final class Cancel extends ChangeCommand {
    Cancel() {
      super("cancelled", QueueAdmin::cancel, QueueAdmin::cancelAll);
    }
  }

  @Command(name = "delete", description = "Remove jobs for good. Running ones are left.")
  static final class Delete extends ChangeCommand {
    @Option(
        names = {"-y", "--yes"},
        description = "Do not ask before deleting all that the filters match.")
    boolean yes;

    Delete() {
      super("deleted", QueueAdmin::delete, QueueAdmin::deleteAll);
    }

    @Override
    @SuppressWarnings(
        "SystemConsoleNull") // Where it is never null, input that has ended reads as no.
    boolean confirm(Terminal terminal) {
      if (yes) {
        return true;
      }
      java.io.Console keyboard = System.console();
      if (keyboard == null) {
        throw usage("Deleting many jobs needs --yes when there is no terminal to ask at.");
      }
      String answer =
          keyboard.readLine(
              "Delete every %s job%s, for good? [y/N] ",
              Format.state(selection.filter().state()),
              selection.isNarrowed() ? " that matches" : "");
      return answer != null && answer.strip().matches("(?i)y(es)?");
    }
  }
}

package dev.siding.internal.cli;

import static java.util.Objects.requireNonNullElse;

import dev.siding.QueueException;
import dev.siding.internal.support.Text;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code siding} command. */
@Command(
    name = "siding",
    description =
        "Runs, inspects and manages a stored Siding queue. Settings come from siding.properties,"
            + " SIDING_* variables and the options.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Siding.class,
    usageHelpAutoWidth = true,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:done",
      "1:failed, a named job is missing or was not changed, or check found jobs",
      "2:wrong usage"
    },
    subcommands = {
      ReadCommands.Stats.class,
      ReadCommands.ListJobs.class,
      ReadCommands.ShowJob.class,
      ReadCommands.Why.class,
      ChangeCommand.Retry.class,
      ChangeCommand.Cancel.class,
      ChangeCommand.Delete.class,
      PauseCommand.Pause.class,
      PauseCommand.Resume.class,
      ServerCommands.Work.class,
      ServerCommands.ServeDashboard.class,
      Migrate.class,
      Check.class
    })
public final class Siding implements CommandLine.IVersionProvider {
  static final int FAILED = 1;

  public static void main(String[] args) {
    System.exit(commandLine().execute(args.length == 0 ? new String[] {"--help"} : args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Siding())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler(
            (wrong, args) -> {
              // The message may repeat an argument, and that may be a URL with a password.
              String message = Text.message(wrong).replaceAll("(jdbc:|rediss?://)\\S*", "$1...");
              wrong.getCommandLine().getErr().println("siding: " + Terminal.safe(message));
              CommandLine.UnmatchedArgumentException.printSuggestions(
                  wrong, wrong.getCommandLine().getErr());
              wrong
                  .getCommandLine()
                  .getErr()
                  .println(
                      "See '"
                          + wrong.getCommandLine().getCommandSpec().qualifiedName()
                          + " --help'.");
              return CommandLine.ExitCode.USAGE;
            })
        .setExecutionExceptionHandler(
            (error, line, parsed) -> {
              if (!(error instanceof QueueException || error instanceof IllegalArgumentException)) {
                throw error;
              }
              line.getErr().println("siding: " + Terminal.safe(Text.message(error)));
              return error instanceof QueueException ? FAILED : CommandLine.ExitCode.USAGE;
            });
  }

  @Override
  public String[] getVersion() {
    return new String[] {
      "siding "
          + requireNonNullElse(Siding.class.getPackage().getImplementationVersion(), "from source")
    };
  }
}

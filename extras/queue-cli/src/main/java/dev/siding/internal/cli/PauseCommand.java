package dev.siding.internal.cli;

import com.google.common.collect.ImmutableMap;
import dev.siding.internal.engine.AdminClient;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Pauses or resumes a named queue. */
abstract class PauseCommand extends StoreCommand.WithAdmin {
  @Parameters(paramLabel = "QUEUE", description = "The named queue.")
  String queue = "";

  @Override
  final int run(AdminClient client, Terminal terminal) {
    boolean pause = this instanceof Pause;
    if (client.admin().queues().stream().noneMatch(known -> known.name().equals(queue))) {
      terminal.note(
          "The queue \"" + queue + "\" has no jobs. If that is a surprise, check its name.");
    }
    Consumer<String> change = pause ? client.admin()::pause : client.admin()::resume;
    change.accept(queue);
    if (json) {
      terminal.json(ImmutableMap.of("queue", queue, "paused", pause));
    } else {
      terminal.line("The queue \"" + queue + "\" is " + (pause ? "paused." : "not paused."));
    }
    return 0;
  }

  @Command(name = "pause", description = "Start no more jobs of a named queue.")
  static final class Pause extends PauseCommand {}

  @Command(name = "resume", description = "Undo a pause.")
  static final class Resume extends PauseCommand {}
}

package dev.siding.internal.cli;

import dev.siding.Queues;
import dev.siding.dashboard.Dashboard;
import dev.siding.dashboard.DashboardServer;
import dev.siding.internal.config.Setting;
import dev.siding.internal.dispatch.WorkerAllocation;
import dev.siding.internal.engine.AdminClient;
import dev.siding.spi.Settings;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that run until they are stopped. */
final class ServerCommands {
  private ServerCommands() {}

  @Command(
      name = "work",
      description =
          "Run jobs until stopped. Jobs that need services need a main method of your own.")
  static final class Work extends StoreCommand {
    @Mixin ClassPath classPath = new ClassPath();

    @Option(names = "--workers", paramLabel = "N", description = "As siding.workers.")
    @Nullable String workers;

    @Option(names = "--queues", paramLabel = "NAMES", description = "As siding.queues.")
    @Nullable String queues;

    @Override
    public Integer call() {
      Terminal.guardStandardError();
      classPath.use();
      Optional.ofNullable(workers)
          .ifPresent(value -> System.setProperty(Setting.WORKERS.key(), value));
      Optional.ofNullable(queues)
          .ifPresent(value -> System.setProperty(Setting.QUEUES.key(), value));
      Settings settings = settings();
      AdminClient.backend(settings).checkExists(settings);
      if (WorkerAllocation.of(settings).workers() == 0) {
        throw usage(
            settings.where(Setting.WORKERS) + " is 0, so nothing would run. Give --workers.");
      }
      Queues.shared().awaitClose();
      return 0;
    }
  }

  @Command(
      name = "dashboard",
      description =
          "Serve the dashboard until stopped. Without --login, only the address that it"
              + " prints gets in.")
  static final class ServeDashboard extends StoreCommand {
    private static final String PASSWORD = "DASHBOARD_PASSWORD";

    @Option(
        names = "--host",
        paramLabel = "ADDRESS",
        description = "Where to listen. Anything but loopback needs --login.")
    String host = "127.0.0.1";

    @Option(
        names = "--port",
        paramLabel = "PORT",
        description = "The default is 8765. 0 takes a free one.")
    int port = 8765;

    @Option(
        names = "--login",
        paramLabel = "USER",
        description = "Ask for this user, and the password in the variable " + PASSWORD + ".")
    @Nullable String login;

    @Option(names = "--read-only", description = "Allow no changes.")
    boolean readOnly;

    @Override
    public Integer call() throws InterruptedException {
      try (AdminClient client = AdminClient.open(settings())) {
        Dashboard dashboard = Dashboard.of(client.admin());
        dashboard = readOnly ? dashboard.readOnly() : dashboard;
        if (login != null) {
          dashboard =
              dashboard.credentials(
                  login,
                  Optional.ofNullable(System.getenv(PASSWORD))
                      .orElseThrow(
                          () ->
                              usage(
                                  "--login needs the password in the variable " + PASSWORD + ".")));
        }
        try (DashboardServer server =
            DashboardServer.start(dashboard, new InetSocketAddress(host, port))) {
          terminal().line("The dashboard is at " + server.uri());
          new CountDownLatch(1).await();
        }
      }
      return 0;
    }
  }
}

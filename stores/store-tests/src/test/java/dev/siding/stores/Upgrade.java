package dev.siding.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.io.Closer;
import com.google.common.io.Resources;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.ChildJvm.Signal;
import dev.siding.internal.config.SettingsSources;
import dev.siding.internal.engine.AdminClient;
import dev.siding.internal.store.SharedStore;
import dev.siding.spi.BackendContext;
import dev.siding.spi.Settings;
import dev.siding.stores.UpgradedJobs.Witness;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import redis.clients.jedis.Jedis;

/** A store on its way from format 1, with processes of the {@link Release} and of this Siding. */
final class Upgrade implements AutoCloseable {
  static final String NO_WORKERS = "siding.workers=0";

  final Stores store;
  final String url;
  final Database database;

  /** What jobs have said in this process. */
  final List<String> said = new CopyOnWriteArrayList<>();

  private final Closer closer = Closer.create();

  Upgrade(Stores store, Path directory) {
    this.store = store;
    url = store.newUrl(directory);
    database = new Database(url);
  }

  Properties properties(String... more) {
    Properties settings = Stores.settings(url, "siding.workers=4", "siding.lease=8s");
    settings.putAll(Stores.settings(url, more));
    return settings;
  }

  Settings settings() {
    return SettingsSources.only(properties());
  }

  SharedStore openStore() {
    return AdminClient.backend(settings()).openExisting(BackendContext.of(settings()));
  }

  ChildJvm.Builder old(String... more) {
    return Release.child(UpgradedApp.class, properties(more));
  }

  ChildJvm.Builder current(String... more) {
    return Stores.child(UpgradedApp.class, properties(more));
  }

  ChildJvm start(ChildJvm.Builder builder) throws IOException {
    ChildJvm child = builder.start();
    closer.register(child::close);
    return child;
  }

  Queue open(String... more) {
    return open(Queues.builder().properties(properties(more)));
  }

  Queue open(Queues.Builder builder) {
    Queue queue = builder.service(Witness.class, new Witness(true, said::add)).build();
    closer.register(queue::close);
    return queue;
  }

  /** Has an {@link UpgradedApp} do these, none of which it has been told before. */
  static void tell(ChildJvm app, String... commands) throws IOException {
    for (String command : commands) {
      app.send(command);
      awaitLine(app, "did " + command + ".", Duration.ofMinutes(3));
    }
  }

  static void awaitLine(ChildJvm app, String line, Duration maxWait) {
    Deployment.eventually()
        .atMost(maxWait)
        .until(() -> !app.isAlive() || app.stdout().contains(line));
    app.awaitLine(line);
  }

  /** Lets a worker have a lease that outlasts any load, and still be missed soon after a kill. */
  void shortenLeases() throws SQLException {
    if (store != Stores.REDIS) {
      database.run("UPDATE siding_keys SET counter = 1000000 WHERE name LIKE 'worker/%'");
      return;
    }
    try (Jedis redis = redis()) {
      for (String name : Iterables.filter(database.keyNames(), key -> key.startsWith("worker/"))) {
        String lease = redis.hget("siding:keys", name);
        redis.hset("siding:keys", name, lease.replaceFirst("\\d+", "1000000"));
      }
    }
  }

  static void stop(ChildJvm app) throws IOException {
    app.send("stop");
    app.awaitExit();
  }

  static void kill(ChildJvm app) throws IOException {
    app.signal(Signal.KILL);
    app.awaitExit();
  }

  int format() throws SQLException {
    if (store != Stores.REDIS) {
      return Sql.numbers(url, "SELECT version FROM siding_format").get(0);
    }
    try (Jedis redis = redis()) {
      return Integer.parseInt(redis.hget("siding:format", "version"));
    }
  }

  Jedis redis() {
    return new Jedis(URI.create(url), (int) Deployment.MAX_WAIT.toMillis());
  }

  void runSqlByHand() throws IOException, SQLException {
    String file = "dev/siding/jdbc/" + store.name().toLowerCase(Locale.ROOT) + "/2.sql";
    try (Connection connection = database.begin()) {
      Database.run(connection, Resources.toString(Resources.getResource(file), UTF_8));
      connection.commit();
    }
  }

  @Override
  public void close() throws IOException {
    closer.close();
  }
}

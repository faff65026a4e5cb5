package dev.siding.stores;

import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.Postgres;
import dev.siding.fixtures.Redis;
import java.nio.file.Path;
import java.util.Properties;
import java.util.UUID;

/** The stores that tests run on. */
enum Stores {
  SQLITE,
  POSTGRES,
  REDIS;

  /** Whether the store at this URL can join an application's transaction. */
  static boolean speaksSql(String url) {
    return url.startsWith("jdbc:");
  }

  /** The URL of a new, empty store. A file goes in the given directory. */
  String newUrl(Path directory) {
    return switch (this) {
      case SQLITE -> "jdbc:sqlite:" + directory.resolve(UUID.randomUUID() + ".db");
      case POSTGRES -> Postgres.shared().newDatabase();
      case REDIS -> Redis.shared().newDatabase();
    };
  }

  /** The settings of a new, empty store, with more given as {@code siding.key=value}. */
  Properties fresh(Path directory, String... more) {
    return settings(newUrl(directory), more);
  }

  /** The settings of the store at this URL, with more given as {@code siding.key=value}. */
  static Properties settings(String url, String... more) {
    Properties settings = new Properties();
    settings.setProperty("siding.url", url);
    for (String setting : more) {
      String[] parts = setting.split("=", 2);
      settings.setProperty(parts[0], parts[1]);
    }
    return settings;
  }

  /** A program in which {@code Queues.load()} finds these settings. */
  static ChildJvm.Builder child(Class<?> main, Properties settings) {
    ChildJvm.Builder child = ChildJvm.of(main).option("--enable-native-access=ALL-UNNAMED");
    settings.stringPropertyNames().forEach(key -> child.property(key, settings.getProperty(key)));
    return child;
  }
}

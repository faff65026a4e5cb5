package dev.siding.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableSet;
import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.config.Setting;
import dev.siding.internal.store.Passwords;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.support.Text;
import dev.siding.spi.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.ConnectionPool;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/** The connections to one Redis, and the calls of the store's script. */
final class Server implements AutoCloseable {
  /** What a call may do. The script is loaded once for each, with the flags that tell Redis so. */
  enum Access {
    READ("flags=no-cluster,no-writes"),
    /** Allowed on a full server, so that workers can drain it. */
    WORK("flags=no-cluster,allow-oom"),
    /** Refused by a full server before anything is written. */
    ADD("flags=no-cluster");

    final String source;
    final String digest;

    @SuppressWarnings("deprecation") // Redis names scripts by SHA-1.
    Access(String flags) {
      source = "#!lua " + flags + "\n" + script();
      digest = Hashing.sha1().hashString(source, UTF_8).toString();
    }
  }

  private static final Pattern TRANSIENT_ERRORS =
      Pattern.compile("^(LOADING|READONLY|BUSY|MASTERDOWN|NOREPLICAS|ERR max number)");

  private static final ImmutableSet<String> COMMITTING =
      ImmutableSet.of("commit", "append", "claim", "publish");

  final String prefix;
  final Duration timeout;

  /** Channels are shared by all of a server's databases. */
  final String channel;

  private final Address address;
  private final ConnectionPool pool;
  private final Passwords passwords;

  Server(Settings settings) {
    timeout = Setting.storeTimeout(settings);
    address = Address.of(settings, timeout);
    prefix = settings.find(Setting.REDIS_PREFIX).orElse("siding:");
    channel = prefix + "news:" + address.database();
    passwords = new Passwords(settings, address.config().getPassword());
    ConnectionPoolConfig config = new ConnectionPoolConfig();
    config.setMaxWait(timeout);
    config.setJmxEnabled(false);
    pool = new ConnectionPool(address.server(), address.config(), config);
  }

  private static String script() {
    try {
      return Resources.toString(Resources.getResource(Server.class, "store.lua"), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A connection outside the pool. */
  Connection connect() {
    return translated(false, () -> new Connection(address.server(), address.config()));
  }

  @CanIgnoreReturnValue
  Reply call(Access access, String operation, List<String> arguments) {
    Function<Connection, Reply> use = connection -> call(connection, access, operation, arguments);
    return access == Access.READ ? retryingIfDisconnected(use) : withConnection(use);
  }

  Reply call(Connection connection, Access access, String operation, List<String> arguments) {
    return translated(
        COMMITTING.contains(operation),
        () -> {
          try {
            return evaluate(connection, Command.EVALSHA, access.digest, operation, arguments);
          } catch (JedisNoScriptException restarted) {
            return evaluate(connection, Command.EVAL, access.source, operation, arguments);
          }
        });
  }

  private Reply evaluate(
      Connection connection,
      Command command,
      String script,
      String operation,
      List<String> arguments) {
    CommandArguments call =
        new CommandArguments(command).add(script).add(0).add(prefix).add(operation);
    arguments.forEach(call::add);
    return new Reply(connection.executeCommand(call));
  }

  @CanIgnoreReturnValue
  Reply command(Command command, String... arguments) {
    return retryingIfDisconnected(
        connection ->
            translated(
                false,
                () ->
                    new Reply(
                        connection.executeCommand(
                            new CommandArguments(command).addObjects((Object[]) arguments)))));
  }

  /** An idle connection shows only when it is used that the server has closed it, or restarted. */
  private Reply retryingIfDisconnected(Function<Connection, Reply> use) {
    try {
      return withConnection(use);
    } catch (StoreException e) {
      if (e.getCause() instanceof JedisConnectionException
          && !(Throwables.getRootCause(e) instanceof SocketTimeoutException)) {
        return withConnection(use);
      }
      throw e;
    }
  }

  /** Sends commands in one round trip, and returns their replies. Throws the first error. */
  List<Object> pipeline(
      Connection connection, boolean committing, List<CommandArguments> commands) {
    return translated(
        committing,
        () -> {
          commands.forEach(connection::sendCommand);
          List<Object> replies = connection.getMany(commands.size());
          for (Object reply : replies) {
            if (reply instanceof JedisDataException error) {
              throw error;
            }
          }
          return replies;
        });
  }

  <T> T withConnection(Function<Connection, T> use) {
    try (Connection connection = translated(false, pool::getResource)) {
      return use.apply(connection);
    }
  }

  private <T> T translated(boolean committing, Supplier<T> call) {
    try {
      return call.get();
    } catch (JedisException e) {
      String message = Text.message(e);
      StoreException.Kind kind =
          e instanceof JedisDataException
              ? TRANSIENT_ERRORS.matcher(message).find()
                  ? StoreException.Kind.TRANSIENT
                  : StoreException.Kind.PERMANENT
              : committing ? StoreException.Kind.UNKNOWN : StoreException.Kind.TRANSIENT;
      if (e instanceof JedisConnectionException || message.startsWith("READONLY")) {
        // The idle connections lead to the same server, which has gone or been demoted.
        pool.clear();
      }
      String root = Text.message(Throwables.getRootCause(e));
      String why =
          message.startsWith("OOM")
              ? "it is out of memory. Let workers drain it, lower siding.keep-succeeded, or raise"
                  + " maxmemory."
              : message.contains(root) ? message : message + " (" + root + ")";
      throw new StoreException(
          kind,
          "Redis at " + address.server() + " failed: " + Text.printable(passwords.hide(why)),
          passwords.causeIfClean(e));
    }
  }

  @Override
  public void close() {
    pool.close();
  }
}

package dev.siding.internal.redis;

import dev.siding.internal.redis.Server.Access;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.SharedTimer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import redis.clients.jedis.Connection;
import redis.clients.jedis.JedisPubSub;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisException;

/**
 * A worker's own two connections: one renews its lease, and one subscribes to other processes'
 * notifications.
 */
final class RedisHeartbeat implements SharedStore.Heartbeat {
  private final RedisReader reader;
  private final Connection renewals;
  private final Connection subscription;
  private final BlockingQueue<String> received = new LinkedBlockingQueue<>(1000);
  private final Runnable onChannelDenied;
  private volatile boolean disconnected;
  private volatile boolean closed;

  private final JedisPubSub subscriber =
      new JedisPubSub() {
        /** Notifications from before this were missed. */
        @Override
        public void onSubscribe(String channel, int count) {
          received.offer("");
          if (closed) {
            // Jedis opens a connection again if it was closed before this thread began.
            unsubscribe();
          }
        }

        @Override
        public void onMessage(String channel, String message) {
          received.offer(message);
        }
      };

  /** {@code onChannelDenied} is run if this user may not use the channel. */
  RedisHeartbeat(RedisReader reader, Duration renewalTimeout, Runnable onChannelDenied) {
    this.reader = reader;
    this.onChannelDenied = onChannelDenied;
    renewals = reader.server().connect();
    try {
      renewals.setSoTimeout((int) renewalTimeout.toMillis());
      subscription = reader.server().connect();
    } catch (RuntimeException e) {
      disconnect(renewals);
      throw e;
    }
    SharedTimer.daemon("siding-subscriber", this::subscribe).start();
  }

  private void subscribe() {
    try {
      subscriber.proceed(subscription, reader.server().channel);
    } catch (JedisAccessControlException e) {
      onChannelDenied.run();
    } catch (JedisException e) {
      disconnected = true;
    } finally {
      disconnect(subscription);
    }
  }

  @Override
  public StoreReader.Snapshot renew(KeyRecord key, String keyPrefix) {
    List<String> arguments =
        List.of(
            key.name(),
            Long.toString(key.counter()),
            Long.toString(reader.time(0)),
            key.text(),
            "[" + keyPrefix,
            "(" + KeyRecord.endOf(keyPrefix));
    Reply reply = reader.server().call(renewals, Access.WORK, "renew", arguments);
    return new StoreReader.Snapshot(reply.get(0).number(), List.of(), Layout.keys(reply.get(1)));
  }

  @Override
  public List<String> await(Duration longest) {
    if (disconnected) {
      throw new StoreException(
          StoreException.Kind.TRANSIENT, "The connection that listens to Redis was closed.", null);
    }
    List<String> messages = new ArrayList<>();
    com.google.common.collect.Queues.drainUninterruptibly(received, messages, 1, longest);
    return messages;
  }

  @Override
  public void close() {
    closed = true;
    disconnect(renewals);
    disconnect(subscription);
  }

  private static void disconnect(Connection connection) {
    try {
      connection.close();
    } catch (JedisException broken) {
      // Its socket is closed all the same.
    }
  }
}

package dev.siding.internal.jdbc.postgres;

import dev.siding.internal.jdbc.Dialect;
import dev.siding.internal.jdbc.connection.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** LISTENs on a channel. */
final class ChannelSubscription implements Dialect.Subscription {
  private final Session session;
  private final String channel;
  private final PGConnection connection;

  ChannelSubscription(Session session, String channel) throws SQLException {
    this.session = session;
    this.channel = channel;
    session.executeNative("LISTEN " + channel);
    connection = session.connection.unwrap(PGConnection.class);
  }

  @Override
  public List<String> await(Duration longest) throws SQLException {
    // 0 would wait for ever. A dead connection looks idle here, until the next renewal times out.
    PGNotification[] received = connection.getNotifications((int) Math.max(1, longest.toMillis()));
    return received == null
        ? List.of()
        : Arrays.stream(received).map(PGNotification::getParameter).toList();
  }

  @Override
  public void cancel() throws SQLException {
    session.executeNative("UNLISTEN " + channel);
    connection.getNotifications();
  }
}

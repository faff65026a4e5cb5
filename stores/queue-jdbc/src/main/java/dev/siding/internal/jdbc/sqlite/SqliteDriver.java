package dev.siding.internal.jdbc.sqlite;

import com.google.common.primitives.Longs;
import dev.siding.internal.config.Setting;
import dev.siding.internal.jdbc.connection.DriverAdapter;
import dev.siding.internal.jdbc.connection.SqlCallable;
import dev.siding.internal.json.RowText;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.support.Text;
import dev.siding.spi.Settings;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Properties;

/** The sqlite-jdbc driver. */
final class SqliteDriver extends DriverAdapter {
  /** A job's payload, wherever it is kept. */
  private static final String PAYLOAD =
      "CASE payload WHEN '' THEN coalesce((SELECT large.payload FROM siding_payloads AS large WHERE"
          + " job = id), '') ELSE payload END";

  private static final String PAYLOAD_BYTES =
      "CASE payload WHEN '' THEN coalesce((SELECT octet_length(large.payload) FROM siding_payloads"
          + " AS large WHERE job = id), 0) ELSE octet_length(payload) END";

  private static final int CONSTRAINT = 19;

  private final WriteLock writeLock;

  SqliteDriver(WriteLock writeLock) {
    super(SqliteBackend.TYPE);
    this.writeLock = writeLock;
  }

  @Override
  protected String url(Settings settings) {
    return settings.find(Setting.URL).isEmpty() ? SqliteBackend.DEFAULT_URL : super.url(settings);
  }

  @Override
  protected Properties connectionProperties(String url) {
    Properties properties = new Properties();
    properties.setProperty("synchronous", "FULL");
    // SQLite's own wait sleeps up to 100 ms at a time, and so starves beside a busy writer.
    properties.setProperty("busy_timeout", "1");
    properties.setProperty("cache_size", "-16000");
    properties.setProperty("journal_size_limit", "67108864");
    properties.setProperty("jdbc.get_generated_keys", "false");
    return properties;
  }

  /** There are no arrays, and no row locks: a transaction holds the whole file. */
  @Override
  protected String translate(String sql) {
    return sql.replaceFirst("(?<=type, |substr\\()payload(?=, (queue|1,))", PAYLOAD)
        .replace("octet_length(payload)", PAYLOAD_BYTES)
        .replace("= ANY (?)", "IN (SELECT value FROM json_each(?))")
        .replaceFirst("\\sFOR UPDATE( SKIP LOCKED)?", "");
  }

  @Override
  protected Object idSet(Collection<Long> ids) {
    return Arrays.toString(Longs.toArray(ids));
  }

  @Override
  protected Object nameSet(Collection<String> names) {
    return RowText.array(names);
  }

  /** Even opening the file can find it busy. Of a batch, only the first statement can. */
  @Override
  protected <T> T execute(SqlCallable<T> call) throws SQLException {
    return writeLock.retryWhileBusy(call);
  }

  @Override
  public StoreException.Kind classify(SQLException error, boolean committing) {
    return switch (error.getErrorCode()) {
      case WriteLock.BUSY -> StoreException.Kind.TRANSIENT;
      case CONSTRAINT -> StoreException.Kind.DUPLICATE;
      // A log that was written but not synced may yet be found whole.
      default ->
          committing && Text.message(error).contains("IOERR_FSYNC")
              ? StoreException.Kind.UNKNOWN
              : StoreException.Kind.PERMANENT;
    };
  }
}

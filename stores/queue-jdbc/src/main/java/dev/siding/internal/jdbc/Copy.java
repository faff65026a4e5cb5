package dev.siding.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/**
 * Sends columns to PostgreSQL in COPY's binary form, which the server stores faster than any
 * INSERT.
 */
final class Copy {
  private static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0};
  private static final int BUFFER = 1 << 15;

  private Copy() {}

  /** A column is a long[], an int[] or a String[], for a bigint, an integer or text. */
  static void send(Connection connection, String sql, Object[] columns) throws SQLException {
    PGCopyOutputStream copy = new PGCopyOutputStream(connection.unwrap(PGConnection.class), sql, 1);
    try {
      DataOutputStream out = new DataOutputStream(new BufferedOutputStream(copy, BUFFER));
      out.write(SIGNATURE);
      // No flags, and no extension of the header.
      out.writeLong(0);
      for (int row = 0; row < Array.getLength(columns[0]); row++) {
        out.writeShort(columns.length);
        for (Object column : columns) {
          write(out, column, row);
        }
      }
      out.writeShort(-1);
      out.flush();
      copy.endCopy();
    } catch (IOException e) {
      throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e);
    } finally {
      // Until a copy ends, its connection blocks every other use.
      if (copy.isActive()) {
        connection.abort(Runnable::run);
      }
    }
  }

  private static void write(DataOutputStream out, Object column, int row) throws IOException {
    if (column instanceof long[] longs) {
      out.writeInt(Long.BYTES);
      out.writeLong(longs[row]);
    } else if (column instanceof int[] ints) {
      out.writeInt(Integer.BYTES);
      out.writeInt(ints[row]);
    } else if (((Object[]) column)[row] instanceof String text) {
      byte[] bytes = text.getBytes(UTF_8);
      out.writeInt(bytes.length);
      out.write(bytes);
    } else {
      out.writeInt(-1);
    }
  }
}

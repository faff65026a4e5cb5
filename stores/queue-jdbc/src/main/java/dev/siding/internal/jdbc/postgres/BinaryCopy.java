package dev.siding.internal.jdbc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.siding.internal.jdbc.JobQueries;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.json.RowText;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.StateCodes;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/** Inserts jobs in COPY's binary form, which the server stores faster than any INSERT. */
final class BinaryCopy {
  private static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0};
  private static final int BUFFER = 1 << 15;

  private static final int COLUMNS = 12;

  private static final String COPY =
      """
      COPY siding_jobs (id, state, rank, at, pushed, due, priority, queue, type, payload, options, notes)
      FROM STDIN (FORMAT binary)
      """;

  private BinaryCopy() {}

  static void insert(Session session, List<JobRow> rows) throws SQLException {
    Connection connection = session.connection;
    PGCopyOutputStream copy =
        new PGCopyOutputStream(connection.unwrap(PGConnection.class), session.nativeSql(COPY), 1);
    try {
      DataOutputStream out = new DataOutputStream(new BufferedOutputStream(copy, BUFFER));
      out.write(SIGNATURE);
      // No flags, and no extension of the header.
      out.writeLong(0);
      RowText text = new RowText();
      for (JobRow row : rows) {
        writeRow(out, row, text);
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

  private static void writeRow(DataOutputStream out, JobRow row, RowText text) throws IOException {
    out.writeShort(COLUMNS);
    writeBigint(out, row.id());
    writeInteger(out, StateCodes.of(row.state()));
    writeInteger(out, row.rank());
    writeBigint(out, row.at());
    writeBigint(out, row.pushed());
    writeBigint(out, row.due());
    writeInteger(out, row.options().priority());
    writeText(out, row.queue());
    writeText(out, row.spec().type);
    writeText(out, JobQueries.payload(row));
    writeText(out, text.write(row.options()));
    writeText(out, RowText.write(row.notes()));
  }

  private static void writeBigint(DataOutputStream out, long value) throws IOException {
    out.writeInt(Long.BYTES);
    out.writeLong(value);
  }

  private static void writeInteger(DataOutputStream out, int value) throws IOException {
    out.writeInt(Integer.BYTES);
    out.writeInt(value);
  }

  private static void writeText(DataOutputStream out, @Nullable String value) throws IOException {
    if (value == null) {
      out.writeInt(-1);
      return;
    }
    byte[] bytes = value.getBytes(UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }
}
